"""One frame while the reference scans it."""

import numpy as np

from ...cascades.presets import Preset
from .trace import Trace


class Frame:
    """Its pyramid, the scales that fit in it, and the trace of the scan."""

    def __init__(self, pixels: np.ndarray, preset: Preset, trace: Trace) -> None:
        height, width = pixels.shape
        fitting = [s for s in preset.scales if s.width <= width and s.height <= height]
        self.preset = preset
        self.trace = trace
        self.scale_count = len(fitting)
        self.levels = [pixels.astype(np.float64)]
        for _ in range(max((scale.level for scale in fitting), default=0)):
            rows, columns = (side // 2 for side in self.levels[-1].shape)
            blocks = self.levels[-1][: 2 * rows, : 2 * columns].reshape(rows, 2, columns, 2)
            self.levels.append(np.floor(blocks.mean(axis=(1, 3))))
