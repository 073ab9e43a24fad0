"""Generated backgrounds, for the clutter that a hundred photographs of one object do not show.

A scene is a heap of overlapping shapes whose sizes follow a power law, as those in photographs do
(the "dead leaves" model), filled with shades, gratings, shelves, text and textures.
"""

import functools
import string

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

_WIDTH, _HEIGHT = 480, 360  # drawn at this size, then reduced to smooth the edges


def scene(rng: np.random.Generator) -> np.ndarray:
    """One 320x240 frame."""
    image = _texture(rng, _WIDTH, _HEIGHT)
    draw = ImageDraw.Draw(image)
    kinds = rng.choice(len(_PAINTERS), int(np.exp(rng.uniform(3.2, 5.6))), p=_mix(rng))
    sizes = np.sort((14 / rng.random(len(kinds)) ** rng.uniform(0.6, 1.1)).clip(max=380))[::-1]
    for kind, size in zip(kinds, sizes * rng.uniform(0.7, 1.4, len(sizes)), strict=True):
        stretch = np.exp(rng.normal(0, 0.45))
        w, h = int(size * stretch) + 3, int(size / stretch) + 3
        x, y = int(rng.integers(-w // 2, _WIDTH)), int(rng.integers(-h // 2, _HEIGHT))
        _PAINTERS[kind](image, draw, (x, y, x + w, y + h), rng)
    image = Image.blend(image, _texture(rng, _WIDTH, _HEIGHT), rng.uniform(0, 0.45))
    # A part of the drawing, seen a little from the side.
    corners = np.array([0, 0, 0, _HEIGHT, _WIDTH, _HEIGHT, _WIDTH, 0])
    inward = np.sign(100 - corners) * rng.uniform(0, 70, 8) * rng.random()
    quad = tuple((corners + inward).tolist())
    image = image.filter(ImageFilter.BoxBlur(rng.uniform(0.2, 0.9)))
    return np.array(
        image.transform((320, 240), Image.Transform.QUAD, quad, Image.Resampling.BILINEAR)
    )


def _mix(rng: np.random.Generator) -> np.ndarray:
    return rng.dirichlet([1.5, 1.5, 1, 1.2, 0.6, 0.6, 0.5])


def _shade(rng: np.random.Generator) -> int:
    return int(rng.random() * 255)


def _texture(rng: np.random.Generator, width: int, height: int) -> Image.Image:
    """Smooth noise at two sizes, which may be streaked or cut into blotches."""
    total = np.zeros((height, width), np.float32)
    for grain in np.exp(rng.uniform([2.5, 0.7], [5, 2.8])):
        streak = np.exp(rng.normal(0, 0.6))
        shape = int(height / grain * streak) + 2, int(width / grain / streak) + 2
        cells = Image.fromarray(rng.standard_normal(shape, np.float32))
        total += np.asarray(cells.resize((width, height), Image.Resampling.BICUBIC)) * rng.random()
    if rng.random() < 0.3:
        total = np.tanh(4 * total)
    return Image.fromarray(
        (total * rng.uniform(15, 80) + _shade(rng)).clip(0, 255).astype(np.uint8)
    )


_Place = tuple[int, int, int, int]


def _outline(rng: np.random.Generator) -> dict:
    edge = _shade(rng) if rng.random() < 0.4 else None
    fill = None if edge is not None and rng.random() < 0.3 else _shade(rng)
    return {"fill": fill, "outline": edge, "width": int(rng.integers(1, 6))}


def _panel(_: Image.Image, draw: ImageDraw.ImageDraw, at: _Place, rng: np.random.Generator) -> None:
    draw.rounded_rectangle(at, int(rng.random() ** 3 * (at[2] - at[0]) / 3), **_outline(rng))


def _oval(_: Image.Image, draw: ImageDraw.ImageDraw, at: _Place, rng: np.random.Generator) -> None:
    draw.ellipse(at, **_outline(rng))


def _shard(_: Image.Image, draw: ImageDraw.ImageDraw, at: _Place, rng: np.random.Generator) -> None:
    points = rng.uniform(at[:2], at[2:], (rng.integers(3, 7), 2)).ravel().tolist()
    if rng.random() < 0.5:
        draw.polygon(points, _shade(rng))
    else:
        draw.line(points, _shade(rng), int(rng.integers(1, 6)))


def _lump(image: Image.Image, _: ImageDraw.ImageDraw, at: _Place, rng: np.random.Generator) -> None:
    size = at[2] - at[0], at[3] - at[1]
    mask = Image.new("L", size)
    radius = int(rng.random() * min(size) / 2)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *size), radius, 255)
    image.paste(_texture(rng, *size), at[:2], mask)


def _shelf(_: Image.Image, draw: ImageDraw.ImageDraw, at: _Place, rng: np.random.Generator) -> None:
    """Rows of books, or the windows of a house."""
    left, top, right, bottom = at
    draw.rectangle(at, _shade(rng))
    pitch_x, pitch_y = int(rng.integers(5, 30)), int(rng.integers(8, 60))
    ragged, shade, gap = rng.random() < 0.5, _shade(rng), int(rng.integers(1, pitch_x // 2 + 1))
    for y in range(top, bottom - pitch_y // 2, pitch_y):
        for x in range(left, right - pitch_x // 2, pitch_x):
            drop = int(rng.random() * pitch_y / 2) if ragged else 0
            place = x + gap, y + drop + 1, x + pitch_x, y + pitch_y - 3
            draw.rectangle(place, _shade(rng) if ragged else shade)


def _bars(_: Image.Image, draw: ImageDraw.ImageDraw, at: _Place, rng: np.random.Generator) -> None:
    left, top, right, bottom = at
    pitch, shade, slant = int(rng.integers(5, 25)), _shade(rng), rng.normal(0, 0.2)
    width = int(rng.integers(1, pitch // 2 + 1))
    if rng.random() < 0.5:
        for x in range(left, right, pitch):
            draw.line((x, top, x + slant * (bottom - top), bottom), shade, width)
    else:
        for y in range(top, bottom, pitch):
            draw.line((2 * left - right, y, right, y + slant * (right - left)), shade, width)


@functools.cache
def _glyphs(size: int) -> list[Image.Image]:
    font, glyphs = ImageFont.load_default(size), []
    for letter in string.ascii_letters + string.digits:
        glyphs.append(Image.new("L", (int(font.getlength(letter)) + 2, size * 5 // 4)))
        ImageDraw.Draw(glyphs[-1]).text((1, 0), letter, 255, font, stroke_width=size // 24)
    return glyphs


def _text(image: Image.Image, _: ImageDraw.ImageDraw, at: _Place, rng: np.random.Generator) -> None:
    glyphs, shade = _glyphs(int(rng.choice([11, 16, 24, 36]))), _shade(rng)
    for y in range(at[1], at[3], glyphs[0].height)[:5]:
        x = at[0]
        for index in rng.integers(len(glyphs), size=14):
            if x < at[2] + 30:
                image.paste(shade, (x, y), glyphs[index])
                x += glyphs[index].width


_PAINTERS = (_panel, _oval, _shard, _lump, _shelf, _bars, _text)
