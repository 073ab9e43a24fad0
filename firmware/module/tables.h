/* A header's functions for a model that is joined to the scanner after compiling.
   BIND is its family's uc_<family>_bind. */

typedef struct {
    int32_t min_size, max_size, threshold, work_limit;
    const int32_t *words;
    const int16_t *halves;
    const uint8_t *bytes;
} py_model;

/* The builder writes this, and puts the tables after it, at the end of the data block. */
extern const py_model py_joined;

#define MODEL(function) joined_##function
#define MODEL_THRESHOLD py_joined.threshold

static void joined_bind(uc_model *model)
{
    model->words = py_joined.words;
    model->halves = py_joined.halves;
    model->bytes = py_joined.bytes;
    BIND(model);
}

UC_INLINE ucascade_options joined_defaults(void)
{
    ucascade_options options;
    options.min_size = py_joined.min_size;
    options.max_size = py_joined.max_size;
    options.threshold = py_joined.threshold;
    options.work_limit = py_joined.work_limit;
    options.stopped = NULL;
#ifdef UCASCADE_TRACE
    options.trace = NULL;
#endif
    return options;
}

static size_t joined_workspace_size(int width, int height)
{
    uc_model model;
    joined_bind(&model);
    return uc_workspace_size(&model, width, height);
}

static size_t joined_tracker_size(int width, int height) { return uc_tracker_size(width, height); }

UC_OUTLINE int joined_detect(const uint8_t *pixels, int width, int height, int stride,
                             const ucascade_options *options, void *workspace,
                             size_t workspace_size, ucascade_box *boxes, int capacity)
{
    uc_model model;
    joined_bind(&model);
    return uc_detect(&model, pixels, width, height, stride, options, workspace, workspace_size,
                     boxes, capacity);
}

UC_OUTLINE int joined_track(const uint8_t *pixels, int width, int height, int stride,
                            const ucascade_options *options, void *tracker, size_t tracker_size,
                            void *workspace, size_t workspace_size, ucascade_object *objects,
                            int capacity)
{
    uc_model model;
    joined_bind(&model);
    return uc_follow(&model, pixels, width, height, stride, options, tracker, tracker_size,
                     workspace, workspace_size, objects, capacity);
}
