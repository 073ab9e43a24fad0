/* The trees family's last word on a box: a small network on histograms of gradient direction. */
#ifndef UCASCADE_JUDGE_H
#define UCASCADE_JUDGE_H

#include "window.h"

#define UC_CELL 4
#define UC_DIRECTIONS 8
#define UC_OUTPUTS 5
#define UC_MAX_HIDDEN 2047
#define UC_STEP_FEATURE 100000 /* the first trace steps of each kind */
#define UC_STEP_HIDDEN 200000
#define UC_STEP_OUTPUT 300000

/* A judge's words. They start with its grid, and end with the output and hidden biases. The
   bytes hold 256 square roots, then the hidden weights plus 128, four units side by side. */
enum { UC_SPAN = UC_GRID_WORDS, UC_HIDDEN, UC_HIDDEN_SHIFT, UC_OUTPUT_SHIFT, UC_JUDGE_BYTES,
       UC_JUDGE_HALVES, UC_OUTPUT_BIASES, UC_HIDDEN_BIASES = UC_OUTPUT_BIASES + UC_OUTPUTS };

UC_INLINE int32_t uc_judge_cells(const int32_t *judge)
{
    return (judge[UC_COLUMNS] >> 2) * (judge[UC_ROWS] >> 2);
}

/* The patch, whose place the features then take, and the histograms. */
UC_INLINE size_t uc_judge_scratch_size(const int32_t *judge)
{
    return 2 * (size_t)(judge[UC_COLUMNS] * judge[UC_ROWS] + uc_judge_cells(judge) * UC_DIRECTIONS);
}

/* Where a point lies among a level's pixel centres: 32 times the pixel before it, plus the
   sixteenths (0 to 16) from there to the next. The level has `count` pixels, at least 2. */
UC_INLINE int32_t uc_between(int32_t at, int32_t level, int32_t count)
{
    int32_t sixteenths = uc_clamp((at >> (4 + level)) - 8, 0, 16 * (count - 1));
    int32_t pixel = uc_min(sixteenths >> 4, count - 2);
    return sixteenths + 16 * pixel;
}

/* One row of the patch, in quarters of a grey level. The upper and lower pixels share a word, so
   that one product blends both across, and another blends the two results. */
UC_OUTLINE void uc_blend_row(uint16_t *out, const int32_t *columns, const int32_t *end,
                             const uint8_t *upper, int32_t stride, uint32_t down)
{
    uint32_t weights = (16 - down) << 16 | down;
    UC_ROLLED do {
        uint32_t left, right, pixel;
        const uint8_t *at = upper + (*columns >> 5);
        UC_PIN(at);
        left = at[stride]; UC_PIN(left);
        left <<= 16; UC_PIN(left);
        pixel = *at++; UC_PIN(pixel);
        left += pixel; UC_PIN(left);
        right = at[stride]; UC_PIN(right);
        right <<= 16; UC_PIN(right);
        pixel = *at; UC_PIN(pixel);
        right += pixel - left; UC_PIN(right);
        *out++ = (uint16_t)((right * (uint32_t)(*columns & 31) + 16 * left) * weights >> 22);
    } while (++columns != end);
}

UC_OUTLINE void uc_cut_patch(const uc_scan *scan, const int32_t *judge, const ucascade_box *box,
                             uint16_t *patch)
{
    int32_t columns[UC_LINES], index = 0, at;
    const uc_level *level;
    uc_line x = uc_place_columns(box, judge), y = uc_place_rows(box, judge);
    UC_ROLLED while (index < scan->top && box->w + box->h >= judge[UC_SPAN] << (index + 1)) index++;
    level = &scan->levels[index];
    UC_ROLLED for (at = 0; at < judge[UC_COLUMNS]; at++, x.at += x.step) {
        columns[at] = uc_between(x.at, index, level->width);
    }
    UC_ROLLED for (at = 0; at < judge[UC_ROWS]; at++, y.at += y.step, patch += judge[UC_COLUMNS]) {
        int32_t row = uc_between(y.at, index, level->height);
        uc_blend_row(patch, columns, columns + judge[UC_COLUMNS],
                     level->pixels + (row >> 5) * level->stride, level->stride, (uint32_t)row & 31);
    }
}

/* A gradient is a sum of the two nearest of eight directions, one along an axis and one
   diagonal. Direction 0 is right, and each next one is 45 degrees further toward down. */
#define UC_VOTE(x, y, along_x, diagonal, along_y) \
    if (x > y) { \
        bins[along_x] += x - y; \
        bins[diagonal] += y; \
    } else { \
        bins[along_y] += y - x; \
        bins[diagonal] += x; \
    }

#define UC_BYTES_ON(samples, bytes) \
    ((const uint16_t *)(const void *)((const char *)(samples) + (bytes)))

/* The histogram of the cell whose samples start one down and one right of `above`. Returns its
   sum. */
UC_OUTLINE int32_t uc_histogram(const uint16_t *above, int32_t columns, uint16_t *out)
{
    int32_t bins[UC_DIRECTIONS], left = UC_CELL;
    bins[0] = bins[1] = bins[2] = bins[3] = bins[4] = bins[5] = bins[6] = bins[7] = 0;
    columns *= 2;
    UC_ROLLED do {
        const uint16_t *end = above + UC_CELL;
        UC_ROLLED do {
            const uint16_t *row = UC_BYTES_ON(above, columns);
            int32_t gx = row[2] - row[0], gy;
            UC_PIN(gx);
            row = UC_BYTES_ON(row, columns);
            gy = row[1] - *++above;
            UC_PIN(gy);
            UC_PIN(above);
            if (gx >= 0) {
                if (gy >= 0) { UC_VOTE(gx, gy, 0, 1, 2) }
                else { gy = -gy; UC_VOTE(gx, gy, 0, 7, 6) }
            } else {
                gx = -gx;
                if (gy >= 0) { UC_VOTE(gx, gy, 4, 3, 2) }
                else { gy = -gy; UC_VOTE(gx, gy, 4, 5, 6) }
            }
        } while (above != end);
        above = UC_BYTES_ON(above, columns) - UC_CELL;
    } while (--left);
#define UC_STORE_BIN(i) (out[i] = (uint16_t)bins[i], bins[i])
    return UC_STORE_BIN(0) + UC_STORE_BIN(1) + UC_STORE_BIN(2) + UC_STORE_BIN(3) +
           UC_STORE_BIN(4) + UC_STORE_BIN(5) + UC_STORE_BIN(6) + UC_STORE_BIN(7);
}

/* A box's features: the root of each bin's share of its cell's sum plus the mean cell's. */
UC_OUTLINE const uint8_t *uc_describe(const uc_scan *scan, const int32_t *judge,
                                      const ucascade_box *box)
{
    int32_t columns = judge[UC_COLUMNS], cells = uc_judge_cells(judge), x, y, mean = 0;
    uint16_t *patch = (uint16_t *)scan->scratch, *bins = patch + columns * judge[UC_ROWS];
    uint8_t *feature = (uint8_t *)scan->scratch;
    const uint8_t *roots = scan->model->bytes + judge[UC_JUDGE_BYTES];
    uc_cut_patch(scan, judge, box, patch);
    UC_ROLLED for (y = 0; y + UC_CELL < judge[UC_ROWS]; y += UC_CELL) {
        UC_ROLLED for (x = 0; x + UC_CELL < columns; x += UC_CELL, bins += UC_DIRECTIONS) {
            mean += uc_histogram(patch + y * columns + x, columns, bins);
        }
    }
    mean = uc_divide(mean, cells) + 64;
    bins -= cells * UC_DIRECTIONS;
    UC_ROLLED for (; cells--; bins += UC_DIRECTIONS, feature += UC_DIRECTIONS) {
        int32_t sum = bins[0] + bins[1] + bins[2] + bins[3] + bins[4] + bins[5] + bins[6] + bins[7];
        int32_t inverse = uc_divide(1 << 19, sum + mean);
        for (x = 0; x < UC_DIRECTIONS; x++) feature[x] = roots[bins[x] * inverse >> 11];
    }
    return (const uint8_t *)scan->scratch;
}

#define UC_WEIGH(i) \
    value = feature[i]; \
    a += value * weights[4 * (i)]; UC_PIN(a); \
    b += value * weights[4 * (i) + 1]; UC_PIN(b); \
    c += value * weights[4 * (i) + 2]; UC_PIN(c); \
    d += value * weights[4 * (i) + 3]; UC_PIN(d);

/* Four units' sums at once, so that each feature is loaded a quarter as often. */
UC_OUTLINE void uc_weigh(const uint8_t *feature, const uint8_t *end, const uint8_t *weights,
                         int32_t *sums)
{
    int32_t a = 0, b = 0, c = 0, d = 0, value;
    UC_ROLLED do {
        UC_WEIGH(0) UC_WEIGH(1) UC_WEIGH(2) UC_WEIGH(3)
        UC_WEIGH(4) UC_WEIGH(5) UC_WEIGH(6) UC_WEIGH(7)
        weights += 4 * UC_DIRECTIONS;
        feature += UC_DIRECTIONS;
    } while (feature != end);
    sums[0] = a;
    sums[1] = b;
    sums[2] = c;
    sums[3] = d;
}

/* Moves the box as the judge says, and returns its score. */
UC_OUTLINE int32_t uc_judge(const uc_scan *scan, const int32_t *judge, ucascade_box *box)
{
    const uint8_t *features = uc_describe(scan, judge, box);
    const uint8_t *weights = scan->model->bytes + judge[UC_JUDGE_BYTES] + 256;
    const int16_t *output_weights = scan->model->halves + judge[UC_JUDGE_HALVES];
    int32_t count = uc_judge_cells(judge) * UC_DIRECTIONS, outputs[UC_OUTPUTS], sums[4];
    int32_t total = 0, unit, at;
    for (at = 0; at < count; at++) {
        total += features[at];
        UC_TRACE(scan, UC_STEP_FEATURE + at, features[at], total);
    }
    /* Not a loop, which gcc would turn into a call of memcpy. */
#define UC_START(i) outputs[i] = judge[UC_OUTPUT_BIASES + (i)];
    UC_START(0) UC_START(1) UC_START(2) UC_START(3) UC_START(4)
    UC_ROLLED for (unit = 0; unit < judge[UC_HIDDEN]; unit++) {
        int32_t sum, hidden;
        if (!(unit & 3)) uc_weigh(features, features + count, weights + unit * count, sums);
        sum = sums[unit & 3] - 128 * total + judge[UC_HIDDEN_BIASES + unit];
        hidden = uc_clamp(sum >> judge[UC_HIDDEN_SHIFT], 0, UC_MAX_HIDDEN);
        UC_TRACE(scan, UC_STEP_HIDDEN + unit, hidden, sum);
        for (at = 0; at < UC_OUTPUTS; at++) outputs[at] += hidden * *output_weights++;
    }
    UC_ROLLED for (at = 0; at < UC_OUTPUTS; at++) {
        UC_TRACE(scan, UC_STEP_OUTPUT + at, outputs[at] >> judge[UC_OUTPUT_SHIFT], outputs[at]);
        outputs[at] >>= judge[UC_OUTPUT_SHIFT];
    }
    uc_move(box, outputs + 1);
    return outputs[0];
}

#endif
