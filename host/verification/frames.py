"""Generated frames, which reach corners that photographs do not."""

import numpy as np


def texture(rng: np.random.Generator, width: int, height: int) -> np.ndarray:
    """Random patches of several sizes, which get further into a cascade than noise does."""
    frame = np.full((height, width), 128.0)
    for size in (1, 3, 7, 17):
        coarse = rng.normal(0, 7 * size**0.6, (height // size + 1, width // size + 1))
        frame += coarse.repeat(size, 0).repeat(size, 1)[:height, :width]
    return frame.clip(0, 255).astype(np.uint8)


def padded(pixels: np.ndarray, padding: int, rng: np.random.Generator) -> np.ndarray:
    """The same pixels, as a view whose rows have `padding` bytes of noise between them."""
    height, width = pixels.shape
    memory = rng.integers(0, 256, (height, width + padding), np.uint8)
    memory[:, :width] = pixels
    return memory[:, :width]


def test_frames(
    seed: int = 0, smallest: tuple[int, int] = (24, 24)
) -> list[tuple[str, np.ndarray]]:
    """Named 2-D uint8 frames, some of them views with padded rows.

    Their sizes follow `smallest`, the width and height of the smallest window that is scanned.
    """
    rng, (w, h) = np.random.default_rng(seed), smallest
    width, height = w + min(3 * w, 72), h + min(2 * h, 48)
    y, x = np.indices((height, width))

    def noise(width: int, height: int) -> np.ndarray:
        return rng.integers(0, 256, (height, width), np.uint8)

    def saturated(white: np.ndarray) -> np.ndarray:
        return white.astype(np.uint8) * np.uint8(255)

    frames = [
        ("noise", noise(width, height)),
        ("faint noise", noise(width, height) // 64 + 126),
        ("texture", texture(rng, width + 64, height + 48)),
        ("odd texture", texture(rng, width + 36 | 1, height + 30 | 1)),
        ("black", np.zeros((height, width), np.uint8)),
        ("grey", np.full((height, width), 128, np.uint8)),
        ("white", np.full((height, width), 255, np.uint8)),
        ("saturated noise", saturated(noise(width, height) > 127)),
        ("saturated texture", saturated(texture(rng, width, height) > 127)),
        ("stripes", saturated(x // 2 % 2)),
        ("checks", saturated((x // 5 + y // 5) % 2)),
        ("texture, rows padded by 1", padded(texture(rng, width, height), 1, rng)),
        ("odd texture, rows padded by 37", padded(texture(rng, width | 1, height | 1), 37, rng)),
        ("one pixel", noise(1, 1)),
        ("one row", noise(width, 1)),
        ("one column", noise(1, height)),
        ("too narrow for a window", noise(max(w - 1, 1), h)),
        ("one window", texture(rng, w, h)),
        ("wide strip", texture(rng, width + 200, h + 3)),
        ("tall strip", texture(rng, w + 3, height + 200)),
    ]
    return [(f"{name} ({f.shape[1]}x{f.shape[0]})", f) for name, f in frames]
