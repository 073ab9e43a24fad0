/* One way into an emitted header, the same on every CPU. The header comes before this text, and
   MODEL(x) is its name for x. Jobs are arrays of pointer-sized words, as program.py lays them out. */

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

EXPORT int entry_scan(intptr_t *job)
{
    ucascade_options options = MODEL(defaults)();
    int stopped = 0, count;
    options.stopped = &stopped;
#ifdef UCASCADE_TRACE
    options.trace = (int32_t *)job[JOB_TRACE];
#endif
#ifdef ENTRY_TRACK
    count = MODEL(track)((const uint8_t *)job[JOB_PIXELS], (int)job[JOB_WIDTH],
                         (int)job[JOB_HEIGHT], (int)job[JOB_STRIDE], &options,
                         (void *)job[JOB_TRACKER], (size_t)job[JOB_TRACKER_SIZE],
                         (void *)job[JOB_WORKSPACE], (size_t)job[JOB_WORKSPACE_SIZE],
                         (ucascade_object *)job[JOB_OUT], (int)job[JOB_CAPACITY]);
#else
    count = MODEL(detect)((const uint8_t *)job[JOB_PIXELS], (int)job[JOB_WIDTH],
                          (int)job[JOB_HEIGHT], (int)job[JOB_STRIDE], &options,
                          (void *)job[JOB_WORKSPACE], (size_t)job[JOB_WORKSPACE_SIZE],
                          (ucascade_box *)job[JOB_OUT], (int)job[JOB_CAPACITY]);
#endif
    job[JOB_STOPPED] = stopped;
    return count;
}
