/* Scanning video: each frame is searched around the objects of the last one, and at a share of
   the scales wherever the picture has changed since those scales last saw it. */
#ifndef UCASCADE_TRACK_H
#define UCASCADE_TRACK_H

#include "scan.h"

#define UC_TRACKS 32   /* objects that keep an id; with more in view, every frame is scanned whole */
#define UC_PHASES 4    /* frames over which the scales are shared out */
#define UC_PATIENCE 5  /* frames for which a lost object is looked for */
#define UC_CHANGE 6    /* grey levels by which the mean of 8x8 pixels differs when it has changed */
#define UC_REFRESH 128 /* frames after which everything counts as changed */

typedef struct {
    ucascade_box box;
    int32_t id; /* 0 until it has been reported */
    int32_t missed;
} uc_track;

/* The thumbnail follows this in the caller's memory. */
typedef struct {
    int32_t width, height; /* the tracker starts afresh when they are not the frame's */
    uint32_t frame;
    int32_t last_id, count, crowded;
    uc_region changed[UC_PHASES];
    uc_track tracks[UC_TRACKS];
} uc_tracker;

UC_FUNCTION size_t uc_tracker_size(int32_t width, int32_t height)
{
    if (!uc_valid_size(width, height)) return 0;
    return 3 + sizeof(uc_tracker) +
           (size_t)((width >> UC_THUMBNAIL_LEVEL) * (height >> UC_THUMBNAIL_LEVEL));
}

UC_INLINE void uc_set_region(uc_region *region, int32_t left, int32_t top, int32_t right,
                             int32_t bottom)
{
    region->left = left;
    region->top = top;
    region->right = right;
    region->bottom = bottom;
}

UC_INLINE void uc_clear_region(uc_region *region)
{
    uc_set_region(region, UCASCADE_MAX_SIDE, UCASCADE_MAX_SIDE, -1, -1);
}

UC_FUNCTION void uc_mark_changed(uc_tracker *tracker, int32_t left, int32_t top, int32_t right,
                                 int32_t bottom)
{
    uc_region *region;
    UC_ROLLED for (region = tracker->changed; region != tracker->changed + UC_PHASES; region++) {
        uc_set_region(region, uc_min(region->left, left), uc_min(region->top, top),
                      uc_max(region->right, right), uc_max(region->bottom, bottom));
    }
}

/* Marks where the frame differs from the thumbnail, and updates the thumbnail there only, so that
   a slow drift adds up until it counts. */
UC_OUTLINE void uc_find_changes(uc_scan *scan, uc_tracker *tracker)
{
    const uc_level *level = &scan->levels[UC_THUMBNAIL_LEVEL];
    uint8_t *known = (uint8_t *)(tracker + 1);
    int32_t width = tracker->width >> UC_THUMBNAIL_LEVEL, side = 1 << UC_THUMBNAIL_LEVEL, x, y;
    UC_ROLLED for (y = 0; width && y < tracker->height >> UC_THUMBNAIL_LEVEL; y++, known += width) {
        const uint8_t *row = level->pixels + y * level->stride;
        int32_t first = -1, last = 0;
        UC_ROLLED for (x = 0; x < width; x++) {
            if ((uint32_t)(row[x] - known[x] + UC_CHANGE) <= 2 * UC_CHANGE) continue;
            known[x] = row[x];
            if (first < 0) first = x;
            last = x;
        }
        if (first >= 0) {
            uc_mark_changed(tracker, first * side, y * side, (last + 1) * side, (y + 1) * side);
        }
        scan->work += 12 * (uint32_t)width;
    }
}

/* Sweeps one scale where the picture has changed, if `changed` is given, and near each track of
   about that size. A family that shares work between windows sweeps one region around them all. */
UC_FUNCTION void uc_track_scale(uc_scan *scan, const uc_tracker *tracker, int32_t index,
                                const uc_region *changed)
{
    const int32_t *scale = uc_scale(scan->model, index);
    int32_t w = scale[UC_WIDTH], h = scale[UC_HEIGHT], at;
    int32_t joined = scan->model->words[UC_ONE_REGION];
    uc_region swept, near;
    uc_clear_region(&swept);
    if (changed && changed->left <= changed->right) {
        uc_set_region(&swept, changed->left - (w >> 2), changed->top - (h >> 2),
                      changed->right + (w >> 2), changed->bottom + (h >> 2));
        if (!joined) uc_sweep(scan, index, &swept);
    }
    UC_ROLLED for (at = 0; at < tracker->count; at++) {
        const uc_track *track = &tracker->tracks[at];
        int32_t size = track->box.w + track->box.h, reach = track->missed ? 8 : 3;
        int32_t x = track->box.x + (track->box.w >> 1), y = track->box.y + (track->box.h >> 1);
        if (3 * uc_min(size, w + h) < 2 * uc_max(size, w + h)) continue;
        uc_set_region(&near, x - (w * reach >> 3), y - (h * reach >> 3), x + (w * reach >> 3),
                      y + (h * reach >> 3));
        if (joined) {
            uc_set_region(&swept, uc_min(swept.left, near.left), uc_min(swept.top, near.top),
                          uc_max(swept.right, near.right), uc_max(swept.bottom, near.bottom));
        } else if (near.left < swept.left || near.right > swept.right || near.top < swept.top ||
                   near.bottom > swept.bottom) {
            uc_sweep(scan, index, &near);
        }
    }
    if (joined && swept.left <= swept.right) uc_sweep(scan, index, &swept);
}

/* The track for a box: the nearest of about its size that this frame has not yet claimed, or a
   new one. NULL if there is no room. */
UC_FUNCTION uc_track *uc_claim_track(uc_tracker *tracker, const ucascade_box *box)
{
    uc_track *track, *nearest = NULL;
    int32_t size = box->w + box->h, least = 2 * size, left = tracker->count;
    UC_ROLLED for (track = tracker->tracks; left; left--, track++) {
        const ucascade_box *was = &track->box;
        int32_t distance = uc_abs(2 * (box->x - was->x) + box->w - was->w) +
                           uc_abs(2 * (box->y - was->y) + box->h - was->h) +
                           4 * uc_abs(size - was->w - was->h);
        if (track->missed && distance < least) {
            least = distance;
            nearest = track;
        }
    }
    if (!nearest) {
        if (tracker->count == UC_TRACKS) return NULL;
        nearest = &tracker->tracks[tracker->count++];
        nearest->id = 0;
    }
    uc_copy_box(&nearest->box, box);
    nearest->missed = 0;
    return nearest;
}

/* Forgets the tracks that have been missing too long, and counts this frame against the rest. */
UC_FUNCTION void uc_age_tracks(uc_tracker *tracker)
{
    uc_track *track, *kept = tracker->tracks;
    int32_t left = tracker->count;
    UC_ROLLED for (track = kept, tracker->count = 0; left; left--, track++) {
        if (track->missed < 0 || track->missed >= UC_PATIENCE) continue;
        uc_copy_box(&kept->box, &track->box);
        kept->id = track->id;
        kept->missed = track->missed + 1;
        kept++;
        tracker->count++;
    }
}

/* Returns whether the tracker had to start afresh. */
UC_FUNCTION int uc_open_tracker(uc_tracker *tracker, int32_t width, int32_t height)
{
    int32_t phase;
    if (tracker->width == width && tracker->height == height &&
        (uint32_t)tracker->count <= UC_TRACKS) {
        return 0;
    }
    tracker->width = width;
    tracker->height = height;
    tracker->frame = 0;
    tracker->last_id = tracker->count = 0;
    UC_ROLLED for (phase = 0; phase < UC_PHASES; phase++) uc_clear_region(&tracker->changed[phase]);
    return 1;
}

UC_FUNCTION int uc_follow(const uc_model *model, const uint8_t *pixels, int width, int height,
                          int stride, const ucascade_options *options, void *state,
                          size_t state_size, void *workspace, size_t workspace_size,
                          ucascade_object *objects, int capacity)
{
    uc_scan scan;
    uc_tracker *tracker;
    int32_t index, count, phase;
    int error, whole, reported = 0;
    if (capacity < 0 || (capacity && !objects)) return UCASCADE_ERROR_ARGUMENT;
    error = uc_begin(&scan, model, pixels, width, height, stride, options, workspace,
                     workspace_size, UC_THUMBNAIL_LEVEL);
    if (error) return error;
    if (!state || state_size < uc_tracker_size(width, height)) return UCASCADE_ERROR_TRACKER;
    tracker = (uc_tracker *)uc_align(state);
    whole = uc_open_tracker(tracker, width, height) || tracker->crowded;
    uc_find_changes(&scan, tracker);
    phase = (int32_t)(tracker->frame++ & (UC_PHASES - 1));
    if (!(tracker->frame & (UC_REFRESH - 1))) uc_mark_changed(tracker, 0, 0, width, height);

    UC_ROLLED for (index = scan.scale_count; index--;) {
        if (whole) uc_sweep(&scan, index, NULL);
        else uc_track_scale(&scan, tracker, index,
                            (index & (UC_PHASES - 1)) == phase ? &tracker->changed[phase] : NULL);
    }
    UC_ROLLED for (index = 0; index < UC_PHASES; index++) {
        if (whole || index == phase) uc_clear_region(&tracker->changed[index]);
    }
    if (scan.stopped) uc_mark_changed(tracker, 0, 0, width, height);

    /* Boxes below the threshold are followed too, so that a score may dip and come back. */
    count = uc_end(&scan);
    uc_age_tracks(tracker);
    tracker->crowded = 0;
    UC_ROLLED for (index = 0; index < count; index++) {
        const ucascade_box *box = &scan.groups[index].best;
        uc_track *track = uc_claim_track(tracker, box);
        ucascade_object *object;
        if (box->score < options->threshold) continue;
        if (!track) tracker->crowded = 1;
        if (reported == capacity) continue;
        object = &objects[reported++];
        object->x = box->x;
        object->y = box->y;
        object->w = box->w;
        object->h = box->h;
        object->score = box->score;
        if (!track || !track->id) tracker->last_id = (tracker->last_id & 0xFFFFFFF) + 1;
        object->id = track && track->id ? track->id : tracker->last_id;
        if (track) track->id = object->id;
    }
    return reported;
}

#endif
