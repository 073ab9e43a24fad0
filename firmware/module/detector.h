/* A detector's Python functions. MODEL(x) is the function <name>_x of its header. */

enum {
    PY_PIXELS, PY_WIDTH, PY_HEIGHT, PY_TRACKER, PY_STRIDE, PY_THRESHOLD, PY_MIN_SIZE, PY_MAX_SIZE,
    PY_WORK_LIMIT, PY_WORKSPACE,
#ifdef UCASCADE_TRACE
    PY_TRACE,
#endif
    PY_SCAN_ARGUMENTS
};

static const uint16_t py_scan_names[] = {
    PY_NAME(pixels), PY_NAME(width), PY_NAME(height), PY_NAME(tracker), PY_NAME(stride),
    PY_NAME(threshold), PY_NAME(min_size), PY_NAME(max_size), PY_NAME(work_limit),
    PY_NAME(workspace),
#ifdef UCASCADE_TRACE
    PY_NAME(trace),
#endif
};

PY_GLUE void py_override(const py_arguments *call, size_t at, int32_t *option)
{
    if (py_given(call, at)) *option = py_number(call, at, 0, INT32_MAX);
}

PY_GLUE void py_read_options(const py_arguments *call, ucascade_options *options)
{
    py_override(call, PY_THRESHOLD, &options->threshold);
    py_override(call, PY_WORK_LIMIT, &options->work_limit);
    py_override(call, PY_MAX_SIZE, &options->max_size);
    /* As on the PC, the default lower bound gives way to an upper bound below it. */
    if (options->max_size) options->min_size = uc_min(options->min_size, options->max_size);
    py_override(call, PY_MIN_SIZE, &options->min_size);
    if (options->max_size && options->min_size > options->max_size) {
        py_fail(py_value_error, "{} ({}) is above max_size ({})", PY_NAME(min_size),
                py_int(options->min_size), py_int(options->max_size));
    }
}

/* The module's own workspace. One that is too small is let go before the next is allocated. */
PY_GLUE py_object py_own_workspace(size_t size)
{
    py_buffer buffer;
    if (!py_kept || !py_get_buffer(py_kept, &buffer, PY_WRITE) || buffer.len < size) {
        py_object wanted = py_int((intptr_t)size);
        py_kept = buffer.buf = NULL;
        py_kept = py_call(py_bytearray, 1, &wanted);
    }
    return py_kept;
}

/* Records are ucascade_box or, with 6 fields, ucascade_object, which starts as a box does. */
PY_GLUE py_object py_results(const uint8_t *record, int count, size_t fields)
{
    py_object list = py_list(0, NULL), items[6];
    size_t at;
    for (; count > 0; count--, record += 4 * fields - 8) {
        const void *start = record;
        for (at = 0; at < fields; at++) {
            items[at] = py_int(at < 4 ? ((const int16_t *)start)[at]
                                      : ((const int32_t *)start)[at - 2]);
        }
        py_append(list, py_tuple(fields, items));
    }
    return list;
}

PY_GLUE py_object py_scan(size_t count, const py_object *given, py_keywords *keywords, int tracking)
{
    ucascade_options options = MODEL(defaults)();
    py_arguments call;
    py_span pixels, workspace, tracker = {NULL, 0};
    int32_t width, height, stride;
    size_t size;
    void *results;
    int found;

    py_parse(&call, py_scan_names, PY_SCAN_ARGUMENTS, tracking ? 4 : 3, count, given, keywords);
    stride = width = py_number(&call, PY_WIDTH, 1, UCASCADE_MAX_SIDE);
    height = py_number(&call, PY_HEIGHT, 1, UCASCADE_MAX_SIDE);
    if (py_given(&call, PY_STRIDE)) {
        stride = py_number(&call, PY_STRIDE, width, 16 * UCASCADE_MAX_SIDE);
    }
    py_read_options(&call, &options);
    options.stopped = &py_stopped;

    py_bytes(&call, PY_PIXELS, PY_READ, (size_t)(stride * (height - 1) + width), &pixels);
    size = MODEL(workspace_size)(width, height);
    if (!py_given(&call, PY_WORKSPACE)) call.values[PY_WORKSPACE].u_obj = py_own_workspace(size);
    py_bytes(&call, PY_WORKSPACE, PY_WRITE, size, &workspace);
    py_require_apart(&workspace, PY_NAME(workspace), &pixels, PY_NAME(pixels));
    if (tracking) {
        py_bytes(&call, PY_TRACKER, PY_WRITE, MODEL(tracker_size)(width, height), &tracker);
        py_require_apart(&tracker, PY_NAME(tracker), &pixels, PY_NAME(pixels));
        py_require_apart(&tracker, PY_NAME(tracker), &workspace, PY_NAME(workspace));
    } else if (py_given(&call, PY_TRACKER)) {
        py_fail(py_type_error, "only track() takes a {}", PY_NAME(tracker), py_none, py_none);
    }
#ifdef UCASCADE_TRACE
    if (py_given(&call, PY_TRACE)) {
        py_span trace;
        size = py_bytes(&call, PY_TRACE, PY_WRITE, 8, &trace);
        options.trace = (int32_t *)(void *)trace.start;
        if (((uintptr_t)trace.start & 3) || options.trace[0] < 0 ||
            options.trace[0] > py_divide((intptr_t)size - 8, 12)) {
            py_fail(py_value_error, "{0} must be an array('i') of 2 + 3 * {0}[0] items",
                    PY_NAME(trace), py_none, py_none);
        }
        trace.size = size;
        py_require_apart(&trace, PY_NAME(trace), &pixels, PY_NAME(pixels));
        py_require_apart(&trace, PY_NAME(trace), &workspace, PY_NAME(workspace));
        if (tracking) py_require_apart(&trace, PY_NAME(trace), &tracker, PY_NAME(tracker));
    }
#endif

    /* The results overwrite the groups that they come from, at the start of the workspace. A
       group is larger than a result, so all of them fit, and none is lost before it is read. */
    results = uc_align(workspace.start);
    if (tracking) {
        found = MODEL(track)(pixels.start, width, height, stride, &options, tracker.start,
                             tracker.size, workspace.start, workspace.size,
                             (ucascade_object *)results, UC_MAX_GROUPS);
    } else {
        found = MODEL(detect)(pixels.start, width, height, stride, &options, workspace.start,
                              workspace.size, (ucascade_box *)results, UC_MAX_GROUPS);
    }
    if (found < 0) {
        py_fail(py_value_error, "{} failed with error {}", PY_NAME(detect), py_int(found), py_none);
    }
    return py_results((const uint8_t *)results, found, tracking ? 6 : 5);
}

PY_GLUE py_object py_detect(size_t count, const py_object *given, py_keywords *keywords)
{
    return py_scan(count, given, keywords, 0);
}

PY_GLUE py_object py_track(size_t count, const py_object *given, py_keywords *keywords)
{
    return py_scan(count, given, keywords, 1);
}

PY_GLUE py_object py_size(size_t count, const py_object *given, py_keywords *keywords,
                          size_t (*size_of)(int, int))
{
    py_arguments call;
    int32_t width;
    py_parse(&call, py_scan_names + PY_WIDTH, 2, 2, count, given, keywords);
    width = py_number(&call, 0, 1, UCASCADE_MAX_SIDE);
    return py_int((intptr_t)size_of(width, py_number(&call, 1, 1, UCASCADE_MAX_SIDE)));
}

PY_GLUE py_object py_workspace_size(size_t count, const py_object *given, py_keywords *keywords)
{
    return py_size(count, given, keywords, MODEL(workspace_size));
}

PY_GLUE py_object py_tracker_size(size_t count, const py_object *given, py_keywords *keywords)
{
    return py_size(count, given, keywords, MODEL(tracker_size));
}

PY_GLUE py_object py_was_stopped(size_t count, const py_object *given, py_keywords *keywords)
{
    py_arguments call;
    py_parse(&call, py_scan_names, 0, 0, count, given, keywords);
    return py_bool(py_stopped);
}

/* Each function has its name, its C function and how many arguments may come without a keyword. */
#define PY_FUNCTIONS(FUNCTION) \
    FUNCTION(detect, py_detect, 3) \
    FUNCTION(track, py_track, 4) \
    FUNCTION(workspace_size, py_workspace_size, 2) \
    FUNCTION(tracker_size, py_tracker_size, 2) \
    FUNCTION(stopped, py_was_stopped, 0)
#define PY_CONSTANTS(CONSTANT) CONSTANT(THRESHOLD, MODEL_THRESHOLD)
