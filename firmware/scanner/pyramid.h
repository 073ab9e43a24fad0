/* The frame at every half size. */
#ifndef UCASCADE_PYRAMID_H
#define UCASCADE_PYRAMID_H

#include "core.h"

#define UC_PYRAMID_WORK 9 /* for each pixel made */

UC_FUNCTION size_t uc_pyramid_size(int32_t width, int32_t height, int32_t top, int32_t border)
{
    size_t size = 0;
    int32_t level;
    for (level = 1; level <= top; level++) {
        size += (size_t)(((width >> level) + 2 * border) * ((height >> level) + 2 * border));
    }
    return size;
}

#define UC_MEAN(i) out[i] = (uint8_t)((a[2 * (i)] + a[2 * (i) + 1] + b[2 * (i)] + b[2 * (i) + 1]) >> 2)

UC_OUTLINE void uc_halve_row(const uint8_t *a, const uint8_t *b, uint8_t *UC_RESTRICT out,
                             int32_t count)
{
    const uint8_t *end = out + (count & ~15);
    for (; out != end; out += 16, a += 32, b += 32) {
        UC_MEAN(0); UC_MEAN(1); UC_MEAN(2); UC_MEAN(3);
        UC_MEAN(4); UC_MEAN(5); UC_MEAN(6); UC_MEAN(7);
        UC_MEAN(8); UC_MEAN(9); UC_MEAN(10); UC_MEAN(11);
        UC_MEAN(12); UC_MEAN(13); UC_MEAN(14); UC_MEAN(15);
    }
    for (end += count & 15; out != end; out++, a += 2, b += 2) UC_MEAN(0);
}

/* Builds levels 1 to top in `memory`. None of them may be empty. */
UC_OUTLINE void uc_build_pyramid(uc_scan *scan, int32_t top, uint8_t *memory)
{
    int32_t border = scan->model->words[UC_BORDER], index, x, y;
    for (index = 1; index <= top; index++) {
        const uc_level *below = &scan->levels[index - 1];
        uc_level *level = &scan->levels[index];
        int32_t width = below->width >> 1, height = below->height >> 1;
        int32_t stride = width + 2 * border;
        level->pixels = memory + border * stride + border;
        level->width = width;
        level->height = height;
        level->stride = stride;
        for (y = -border; y < height + border; y++, memory += stride) {
            const uint8_t *row = below->pixels + 2 * uc_clamp(y, 0, height - 1) * below->stride;
            uint8_t *out = memory + border;
            uc_halve_row(row, row + below->stride, out, width);
            for (x = 0; x < border; x++) {
                out[-1 - x] = out[0];
                out[width + x] = out[width - 1];
            }
        }
        scan->work += (uint32_t)(stride * (height + 2 * border)) * UC_PYRAMID_WORK;
    }
}

#endif
