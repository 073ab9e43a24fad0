/* The board's scanner as a library for the PC, taking any model of one family as its tables.
   library.py puts the scanner before this text, and the family's probe after it. */

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT
#endif

/* A model's tables, a frame, and the memory to scan it in. */
typedef struct {
    const int32_t *words;
    const int16_t *halves;
    const uint8_t *bytes;
    const uint8_t *pixels;
    int32_t width, height, stride;
    ucascade_options options;
    void *workspace;
    size_t workspace_size;
} job;

static void bind(uc_model *model, const job *task)
{
    model->words = task->words;
    model->halves = task->halves;
    model->bytes = task->bytes;
    BIND(model);
}

static int begin(uc_scan *scan, uc_model *model, const job *task)
{
    int error;
    bind(model, task);
    error = uc_check(model, task->pixels, task->width, task->height, task->stride, &task->options,
                     task->workspace, task->workspace_size);
    if (!error) {
        uc_open(scan, model, task->pixels, task->width, task->height, task->stride, &task->options,
                task->workspace, 0);
    }
    return error;
}

EXPORT size_t workspace_size(const job *task)
{
    uc_model model;
    bind(&model, task);
    return uc_workspace_size(&model, task->width, task->height);
}

EXPORT size_t tracker_size(int width, int height) { return uc_tracker_size(width, height); }

EXPORT int detect(const job *task, ucascade_box *boxes, int capacity)
{
    uc_model model;
    bind(&model, task);
    return uc_detect(&model, task->pixels, task->width, task->height, task->stride, &task->options,
                     task->workspace, task->workspace_size, boxes, capacity);
}

EXPORT int track(const job *task, void *state, size_t size, ucascade_object *objects, int capacity)
{
    uc_model model;
    bind(&model, task);
    return uc_follow(&model, task->pixels, task->width, task->height, task->stride, &task->options,
                     state, size, task->workspace, task->workspace_size, objects, capacity);
}

/* Sweeps the regions (five words each: scale, left, top, right, bottom), or with none, the frame.
   Returns the number of hits and stores the first `capacity`; with no `hits`, it merges them,
   as a real scan would. Sets *work. */
EXPORT int mine(const job *task, const int32_t *regions, int region_count, int32_t *hits,
                int capacity, uint32_t *work)
{
    uc_scan scan;
    uc_model model;
    uc_region region;
    int32_t index;
    int error = begin(&scan, &model, task);
    if (error) return error;
    scan.hits = hits;
    scan.hit_count = 0;
    scan.hit_capacity = capacity;
    for (index = regions ? 0 : scan.scale_count; index--;) uc_sweep(&scan, index, NULL);
    for (index = 0; index < region_count; index++, regions += 5) {
        uc_set_region(&region, regions[1], regions[2], regions[3], regions[4]);
        if (regions[0] < scan.scale_count) uc_sweep(&scan, regions[0], &region);
    }
    uc_end(&scan);
    *work = scan.work;
    return scan.hit_count;
}
