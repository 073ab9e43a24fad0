/* From hits to merged boxes. */
#ifndef UCASCADE_GROUPS_H
#define UCASCADE_GROUPS_H

#include "core.h"

#define UC_MAX_HITS 255 /* that count toward a group's sums */

/* Whether two boxes share `of_union` sixteenths of their union, or `of_part` of b; or, if `either`,
   `of_part` of a. */
UC_INLINE int uc_overlap(const ucascade_box *a, const ucascade_box *b, int32_t of_union,
                         int32_t of_part, int32_t either)
{
    int32_t w = uc_min(a->x + a->w, b->x + b->w) - uc_max(a->x, b->x), h;
    uint32_t shared, area_a, area_b;
    if (w <= 0) return 0;
    h = uc_min(a->y + a->h, b->y + b->h) - uc_max(a->y, b->y);
    if (h <= 0) return 0;
    shared = (uint32_t)(w * h);
    area_a = (uint32_t)(a->w * a->h);
    area_b = (uint32_t)(b->w * b->h);
    return 16 * shared >= (uint32_t)of_union * (area_a + area_b - shared) ||
           16 * shared >= (uint32_t)of_part * (either && area_a < area_b ? area_a : area_b);
}

/* Whether a box is dropped for the sake of a better one. */
UC_INLINE int uc_hides(const int32_t *words, const ucascade_box *better, const ucascade_box *box)
{
    return uc_overlap(better, box, words[UC_SUPPRESS], words[UC_CONTAIN], words[UC_MUTUAL]);
}

/* The group that a hit at this box would join, or NULL. */
UC_OUTLINE uc_group *uc_find_group(uc_scan *scan, const ucascade_box *box)
{
    uc_group *group = scan->groups, *end = group + scan->group_count;
    int32_t join = scan->model->words[UC_JOIN];
    scan->work += 20 + 20 * (uint32_t)scan->group_count;
    UC_ROLLED for (; group != end; group++) {
        if (uc_overlap(&group->best, box, join, 17, 0)) return group;
    }
    return NULL;
}

/* A place for a new group: a free one, or that of the weakest if it is weaker than `score`. */
UC_FUNCTION uc_group *uc_new_group(uc_scan *scan, int32_t score)
{
    uc_group *group = scan->groups, *weakest = group;
    int32_t left = scan->group_count;
    if (scan->group_count < scan->group_capacity) {
        /* Charged now, so that a scan stopped by its work limit can still finish its groups. */
        scan->work += (uint32_t)scan->model->words[UC_GROUP_WORK];
        return group + scan->group_count++;
    }
    UC_ROLLED for (; left; left--, group++) {
        if (group->best.score < weakest->best.score) weakest = group;
    }
    return weakest->best.score < score ? weakest : NULL;
}

/* Takes a window that passed the whole cascade. Its score is from 0 to UC_MAX_SCORE. */
UC_OUTLINE void uc_hit(uc_scan *scan, int32_t scale, const ucascade_box *hit)
{
    uc_group *group;
#ifdef UCASCADE_MINING
    if (scan->hits) {
        if (scan->hit_count < scan->hit_capacity) {
            int32_t *out = scan->hits + 6 * (size_t)scan->hit_count;
            out[0] = scale; out[1] = hit->x; out[2] = hit->y;
            out[3] = hit->w; out[4] = hit->h; out[5] = hit->score;
        }
        scan->hit_count++;
        return;
    }
#endif
    (void)scale;
    group = uc_find_group(scan, hit);
    if (!group) {
        group = uc_new_group(scan, hit->score);
        if (!group) return;
        group->best.score = -1;
        group->x = group->y = group->w = group->h = group->total = group->hits = 0;
    }
    if (hit->score > group->best.score) uc_copy_box(&group->best, hit);
    if (group->hits < UC_MAX_HITS) {
        group->x += hit->x;
        group->y += hit->y;
        group->w += hit->w;
        group->h += hit->h;
        group->total = uc_min(group->total + hit->score, UC_MAX_SCORE);
        group->hits++;
    }
}

/* The order of results: by falling score, then by y, x, w and h. */
UC_FUNCTION int uc_precedes(const ucascade_box *a, const ucascade_box *b)
{
    if (a->score != b->score) return a->score > b->score;
    if (a->y != b->y) return a->y < b->y;
    if (a->x != b->x) return a->x < b->x;
    return a->w != b->w ? a->w < b->w : a->h < b->h;
}

UC_FUNCTION int uc_suppressed(const uc_scan *scan, const ucascade_box *box, int32_t kept)
{
    const int32_t *words = scan->model->words;
    UC_ROLLED while (kept--) {
        if (uc_hides(words, &scan->groups[kept].best, box)) return 1;
    }
    return 0;
}

/* Brings a box's short side within the size bounds, or drops it if it is over a quarter off. */
UC_FUNCTION void uc_bound_size(const ucascade_options *options, ucascade_box *box)
{
    int32_t side = uc_min(box->w, box->h), w, h;
    int32_t bound = uc_max(side, uc_min(options->min_size, 2 * UCASCADE_MAX_SIDE));
    if (options->max_size) bound = uc_min(bound, options->max_size);
    if (bound == side) return;
    if (4 * uc_min(side, bound) < 3 * uc_max(side, bound)) box->score = -1;
    w = uc_divide(box->w * bound, side);
    h = uc_divide(box->h * bound, side);
    uc_set_box(box, box->x + ((box->w - w) >> 1), box->y + ((box->h - h) >> 1), w, h);
}

/* Gives each group its box, and leaves those that no better one overlaps, best first, in the
   `best` of the first groups. Returns their number. */
UC_OUTLINE int32_t uc_merge(uc_scan *scan)
{
    uc_group *groups = scan->groups;
    int32_t count = 0, kept = 0, index, at;
    ucascade_box box;
    UC_ROLLED for (index = 0; index < scan->group_count; index++) {
        const uc_group *group = &groups[index];
        uc_copy_box(&box, &group->best);
        if (scan->model->words[UC_POOLED]) {
            int32_t hits = group->hits, half = hits >> 1;
            uc_set_box(&box, uc_divide(group->x + half, hits), uc_divide(group->y + half, hits),
                       uc_divide(group->w + half, hits), uc_divide(group->h + half, hits));
            box.score = group->total;
        }
        UC_TRACE_GROUP(scan, box.x, box.y);
        if (scan->model->refine) scan->model->refine(scan, group, &box);
        uc_bound_size(scan->options, &box);
        if (box.score < 0) continue;
        /* An insertion sort, into the places of the groups that are done with. */
        UC_ROLLED for (at = count++; at && uc_precedes(&box, &groups[at - 1].best); at--) {
            uc_copy_box(&groups[at].best, &groups[at - 1].best);
        }
        uc_copy_box(&groups[at].best, &box);
    }
    UC_ROLLED for (index = 0; index < count; index++) {
        if (!uc_suppressed(scan, &groups[index].best, kept)) {
            uc_copy_box(&groups[kept++].best, &groups[index].best);
        }
    }
    return kept;
}

#endif
