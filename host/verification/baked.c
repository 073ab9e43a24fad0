
/* What a header holds once compiled. This follows entry.c. */
EXPORT void entry_baked(intptr_t *out)
{
    const ucascade_options options = MODEL(defaults)();
    *out++ = options.min_size;
    *out++ = options.max_size;
    *out++ = options.threshold;
    *out++ = options.work_limit;
    *out++ = (intptr_t)MODEL(words);
    *out++ = (intptr_t)sizeof MODEL(words);
    *out++ = (intptr_t)MODEL(halves);
    *out++ = (intptr_t)sizeof MODEL(halves);
    *out++ = (intptr_t)MODEL(bytes);
    *out++ = (intptr_t)sizeof MODEL(bytes);
}
