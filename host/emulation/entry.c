/* One way into an emitted header, the same on every CPU. The header comes before this text, and
   MODEL(x) is its name for x. Jobs are arrays of pointer-sized words, as entry.py lays them out. */

#ifdef _WIN32
#define EXPORT __declspec(dllexport)
#else
#define EXPORT
#endif

enum { JOB_PIXELS, JOB_WIDTH, JOB_HEIGHT, JOB_STRIDE, JOB_WORKSPACE, JOB_WORKSPACE_SIZE, JOB_OUT,
       JOB_CAPACITY, JOB_TRACKER, JOB_TRACKER_SIZE, JOB_TRACE, JOB_STOPPED };

EXPORT int entry_measure(intptr_t *job)
{
    int width = (int)job[JOB_WIDTH], height = (int)job[JOB_HEIGHT];
    job[JOB_WORKSPACE_SIZE] = (intptr_t)MODEL(workspace_size)(width, height);
#ifdef ENTRY_TRACK
    job[JOB_TRACKER_SIZE] = (intptr_t)MODEL(tracker_size)(width, height);
#endif
    return 0;
}

/* Scans with the baked defaults. A traced build lifts their threshold and work limit, so that all
   of the scan and all of its boxes can be compared. */
EXPORT int entry_scan(intptr_t *job)
{
    const uint8_t *pixels = (const uint8_t *)job[JOB_PIXELS];
    int width = (int)job[JOB_WIDTH], height = (int)job[JOB_HEIGHT], stride = (int)job[JOB_STRIDE];
    int stopped = 0, count;
    ucascade_options options = MODEL(defaults)();
    const ucascade_options *given = options.work_limit ? &options : NULL;
    options.stopped = &stopped;
#ifdef UCASCADE_TRACE
    options.threshold = options.work_limit = 0;
    options.trace = (int32_t *)job[JOB_TRACE];
    given = &options;
#endif
#ifdef ENTRY_TRACK
    count = MODEL(track)(pixels, width, height, stride, given,
                         (void *)job[JOB_TRACKER], (size_t)job[JOB_TRACKER_SIZE],
                         (void *)job[JOB_WORKSPACE], (size_t)job[JOB_WORKSPACE_SIZE],
                         (ucascade_object *)job[JOB_OUT], (int)job[JOB_CAPACITY]);
#else
    count = MODEL(detect)(pixels, width, height, stride, given,
                          (void *)job[JOB_WORKSPACE], (size_t)job[JOB_WORKSPACE_SIZE],
                          (ucascade_box *)job[JOB_OUT], (int)job[JOB_CAPACITY]);
#endif
    job[JOB_STOPPED] = stopped;
    return count;
}
