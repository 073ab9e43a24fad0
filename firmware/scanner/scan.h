/* One whole scan, from a frame to merged boxes, for a model of any family. */
#ifndef UCASCADE_SCAN_H
#define UCASCADE_SCAN_H

#include "groups.h"
#include "pyramid.h"

#define UC_MAX_GROUPS 2048
#define UC_THUMBNAIL_LEVEL 3 /* what a tracker compares frames on */

UC_INLINE int uc_valid_size(int32_t width, int32_t height)
{
    return width >= 1 && height >= 1 && width <= UCASCADE_MAX_SIDE && height <= UCASCADE_MAX_SIDE;
}

/* How many scales fit in the frame; they are the first ones. */
UC_FUNCTION int32_t uc_count_scales(const uc_model *model, int32_t width, int32_t height)
{
    int32_t count = 0;
    UC_ROLLED while (count < model->words[UC_SCALES] && uc_scale(model, count)[UC_WIDTH] <= width &&
           uc_scale(model, count)[UC_HEIGHT] <= height) {
        count++;
    }
    return count;
}

UC_INLINE int32_t uc_top_level(const uc_model *model, int32_t scale_count)
{
    return scale_count ? uc_scale(model, scale_count - 1)[UC_LEVEL] : 0;
}

/* Room for the smallest objects to cover half of the frame, and for some more. */
UC_FUNCTION int32_t uc_group_capacity(const uc_model *model, int32_t width, int32_t height)
{
    int32_t area = uc_scale(model, 0)[UC_WIDTH] * uc_scale(model, 0)[UC_HEIGHT];
    return uc_min(32 + uc_divide(width * height, 2 * area), UC_MAX_GROUPS);
}

UC_INLINE void *uc_align(void *memory)
{
    return (uint8_t *)memory + ((0 - (uintptr_t)memory) & 3);
}

/* The workspace holds the groups, the family's scratch memory and the pyramid, in that order. */
UC_FUNCTION size_t uc_workspace_size(const uc_model *model, int32_t width, int32_t height)
{
    int32_t top;
    if (!uc_valid_size(width, height)) return 0;
    top = uc_max(uc_top_level(model, uc_count_scales(model, width, height)), UC_THUMBNAIL_LEVEL);
    return 3 + (size_t)uc_group_capacity(model, width, height) * sizeof(uc_group) +
           model->scratch_size(model, width, height) +
           uc_pyramid_size(width, height, top, model->words[UC_BORDER]);
}

/* Returns 0, or the error in the arguments. */
UC_FUNCTION int uc_check(const uc_model *model, const uint8_t *pixels, int32_t width,
                         int32_t height, int32_t stride, const ucascade_options *options,
                         const void *workspace, size_t workspace_size)
{
    if (!pixels || (options->min_size | options->max_size | options->threshold |
                    options->work_limit) < 0) {
        return UCASCADE_ERROR_ARGUMENT;
    }
    if (!uc_valid_size(width, height) || stride < width || stride > 16 * UCASCADE_MAX_SIDE) {
        return UCASCADE_ERROR_FRAME;
    }
    if (!workspace || workspace_size < uc_workspace_size(model, width, height)) {
        return UCASCADE_ERROR_WORKSPACE;
    }
    return 0;
}

/* Starts the scan of a checked frame, or of a part of one, which never needs more workspace. The
   pyramid goes at least up to level `least`, as far as there are pixels. */
UC_FUNCTION void uc_open(uc_scan *scan, const uc_model *model, const uint8_t *pixels, int32_t width,
                         int32_t height, int32_t stride, const ucascade_options *options,
                         void *workspace, int32_t least)
{
    scan->model = model;
    scan->options = options;
    scan->work = 0;
    scan->stopped = 0;
    scan->groups = (uc_group *)uc_align(workspace);
    scan->group_count = 0;
    scan->group_capacity = uc_group_capacity(model, width, height);
    scan->scratch = scan->groups + scan->group_capacity;
    scan->scale_count = uc_count_scales(model, width, height);
    scan->top = uc_top_level(model, scan->scale_count);
    scan->levels[0].pixels = pixels;
    scan->levels[0].width = width;
    scan->levels[0].height = height;
    scan->levels[0].stride = stride;
#ifdef UCASCADE_MINING
    scan->hits = NULL;
#endif
#ifdef UCASCADE_TRACE
    if (options->trace && options->trace[1] > 0) options->trace[1] = 0;
#endif
    UC_ROLLED while (!(uc_min(width, height) >> least)) least--;
    uc_build_pyramid(scan, uc_max(scan->top, least),
                     (uint8_t *)scan->scratch + model->scratch_size(model, width, height));
}

UC_INLINE int32_t uc_short_side(const int32_t *scale)
{
    return uc_min(scale[UC_WIDTH], scale[UC_HEIGHT]);
}

/* Sweeps a scale if it is within the size bounds, or is the next beyond one that lies between
   two scales. With no region, it sweeps the whole frame. */
UC_FUNCTION void uc_sweep(uc_scan *scan, int32_t index, const uc_region *region)
{
    const int32_t *scale = uc_scale(scan->model, index);
    int32_t min_size = scan->options->min_size, max_size = scan->options->max_size;
    uc_region all;
    if (uc_short_side(scale) < min_size && index + 1 < scan->model->words[UC_SCALES] &&
        uc_short_side(scale + UC_SCALE_WORDS) <= min_size) {
        return;
    }
    if (max_size && uc_short_side(scale) > max_size && index &&
        uc_short_side(scale - UC_SCALE_WORDS) >= max_size) {
        return;
    }
    all.left = all.top = -UCASCADE_MAX_SIDE;
    all.right = all.bottom = 2 * UCASCADE_MAX_SIDE;
    if (!uc_spent(scan)) scan->model->sweep(scan, index, region ? region : &all);
}

/* Merges the hits as uc_merge does, and says whether the scan was cut short. Returns how many
   boxes reach the threshold. */
UC_FUNCTION int32_t uc_end(uc_scan *scan)
{
    int32_t count = uc_merge(scan);
    if (scan->options->stopped) *scan->options->stopped = scan->stopped;
    UC_ROLLED while (count && scan->groups[count - 1].best.score < scan->options->threshold) count--;
    return count;
}

UC_FUNCTION int uc_detect(const uc_model *model, const uint8_t *pixels, int width, int height,
                          int stride, const ucascade_options *options, void *workspace,
                          size_t workspace_size, ucascade_box *boxes, int capacity)
{
    uc_scan scan;
    int32_t index, count;
    int error = uc_check(model, pixels, width, height, stride, options, workspace, workspace_size);
    if (capacity < 0 || (capacity && !boxes)) return UCASCADE_ERROR_ARGUMENT;
    if (error) return error;
    uc_open(&scan, model, pixels, width, height, stride, options, workspace, 0);
    /* Largest first: those scales are the cheapest, so a work limit leaves the most covered. */
    UC_ROLLED for (index = scan.scale_count; index--;) uc_sweep(&scan, index, NULL);
    count = uc_min(uc_end(&scan), capacity);
    UC_ROLLED for (index = 0; index < count; index++) {
        uc_copy_box(&boxes[index], &scan.groups[index].best);
    }
    return (int)count;
}

#endif
