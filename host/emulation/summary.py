"""A measurement, for people."""

from collections.abc import Collection, Sequence
from statistics import fmean

from . import Measurement
from .cycles import CLOCK_HZ


def summarise(
    measured: Measurement, names: Sequence[str], sizes: Collection[tuple[int, int]], profile: bool
) -> str:
    """`names` are the frames', and `sizes` the different widths and heights among them."""
    counts, (width, height) = measured.instructions, max(sizes, key=lambda size: size[0] * size[1])
    worst = counts.index(max(counts))
    rows = [
        ("frames", len(counts), f"of {'up to ' * (len(sizes) > 1)}{width}x{height}"),
        ("boxes", sum(map(len, measured.boxes)), "in all"),
        ("instructions, mean", round(fmean(counts)), "per frame"),
        ("instructions, worst", counts[worst], f"on {names[worst]}"),
    ]
    if any(measured.stopped):
        rows.append(("stopped early", sum(measured.stopped), "frames, by the work limit"))
    if measured.cycles:
        mean, most = round(fmean(measured.cycles)), max(measured.cycles)
        for label, cycles in (("mean", mean), ("worst", most)):
            rate = f"{CLOCK_HZ / cycles:.1f} frames/s at {CLOCK_HZ // 10**6} MHz"
            rows.append((f"cycles, {label}", cycles, f"modelled, not measured: {rate}"))
    rows += [
        ("code and tables", measured.code_bytes, f"bytes, {measured.table_bytes:,} of them tables"),
        ("workspace", measured.workspace_bytes, "bytes of RAM"),
    ]
    if measured.tracker_bytes:
        rows.append(("tracker", measured.tracker_bytes, "bytes of RAM"))
    rows.append(("stack", measured.stack_bytes, "bytes of RAM, the most that these frames used"))
    lines = [f"{label:<20}{value:>14,} {unit}" for label, value, unit in rows]
    if profile:
        side = max(map(len, measured.profile)) + 2
        lines += ["", f"{'function':<{side}}{'instructions':>14}{'share':>8}{'calls':>12}"]
        lines += [
            f"{name:<{side}}{spent:>14,.0f}{spent / fmean(counts):>8.1%}"
            f"{measured.calls[name]:>12,.1f}"
            for name, spent in measured.profile.items()
        ]
    return "\n".join(lines)
