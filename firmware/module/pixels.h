/* The module `ucpixels`: from what a camera gives to the grey frame that a detector takes. */

#define PY_MAX_SIDE 8192
#define PY_MAX_FACTOR 16

enum { PY_RGB565_BE, PY_RGB565_LE, PY_YUYV, PY_UYVY };

/* BT.601 luma. The weights are 0.299, 0.587 and 0.114, times 255 / 31 or 255 / 63, in 256ths. */
static __attribute__((noinline)) void py_from_rgb565(const uint8_t *high, const uint8_t *low,
                                                     uint8_t *out, size_t count)
{
    size_t at;
    for (at = 0; at != 2 * count; at += 2) {
        uint32_t a = high[at], b = low[at];
        uint32_t green = (a & 7) << 3 | b >> 5;
        *out++ = (uint8_t)((630 * (a >> 3) + 608 * green + 240 * (b & 31) + 128) >> 8);
    }
}

static __attribute__((noinline)) void py_every_other(const uint8_t *in, uint8_t *out, size_t count)
{
    const uint8_t *end = out + (count & ~(size_t)3);
    for (; out != end; out += 4, in += 8) {
        out[0] = in[0];
        out[1] = in[2];
        out[2] = in[4];
        out[3] = in[6];
    }
    for (end += count & 3; out != end; in += 2) *out++ = *in;
}

static __attribute__((noinline)) void py_reverse(uint8_t *first, uint8_t *end)
{
    while (end - first > 1) {
        uint8_t held = *first;
        *first++ = *--end;
        *end = held;
    }
}

/* One row of means, rounded down. `share` is 2**24 / factor**2 rounded up, which divides exactly
   for every factor up to PY_MAX_FACTOR. */
static __attribute__((noinline)) void py_shrink_row(const uint8_t *in, size_t stride, size_t factor,
                                                    uint32_t share, uint8_t *out, size_t count)
{
    const uint8_t *end = out + count;
    if (factor == 2) {
        const uint8_t *below = in + stride;
        for (; out != end; in += 2, below += 2) {
            *out++ = (uint8_t)((in[0] + in[1] + below[0] + below[1]) >> 2);
        }
    }
    for (; out != end; in += factor) {
        uint32_t sum = 0;
        size_t x, y;
        for (y = 0; y != factor; y++) {
            for (x = 0; x != factor; x++) sum += in[y * stride + x];
        }
        *out++ = (uint8_t)(sum * share >> 24);
    }
}

/* A target may start where its source does, or before: writing then never overtakes reading. */
PY_GLUE void py_require_behind(const py_span *target, const py_span *source)
{
    if ((uintptr_t)target->start > (uintptr_t)source->start) {
        py_require_apart(target, PY_NAME(target), source, PY_NAME(source));
    }
}

PY_GLUE py_object py_gray(size_t count, const py_object *given, py_keywords *keywords)
{
    static const uint16_t names[] = {PY_NAME(source), PY_NAME(target), PY_NAME(count),
                                     PY_NAME(format)};
    py_arguments call;
    py_span source, target;
    size_t pixels;
    int32_t format;
    py_parse(&call, names, 4, 4, count, given, keywords);
    pixels = (size_t)py_number(&call, 2, 0, PY_MAX_SIDE * PY_MAX_SIDE);
    format = py_number(&call, 3, PY_RGB565_BE, PY_UYVY);
    py_bytes(&call, 0, PY_READ, 2 * pixels, &source);
    py_bytes(&call, 1, PY_WRITE, pixels, &target);
    py_require_behind(&target, &source);
    if (format >= PY_YUYV) {
        py_every_other(source.start + (format == PY_UYVY), target.start, pixels);
    } else {
        py_from_rgb565(source.start + (format == PY_RGB565_LE),
                       source.start + (format == PY_RGB565_BE), target.start, pixels);
    }
    return py_none;
}

PY_GLUE py_object py_flip(size_t count, const py_object *given, py_keywords *keywords)
{
    static const uint16_t names[] = {PY_NAME(pixels)};
    py_arguments call;
    py_span pixels;
    size_t size;
    py_parse(&call, names, 1, 1, count, given, keywords);
    size = py_bytes(&call, 0, PY_WRITE, 0, &pixels);
    py_reverse(pixels.start, pixels.start + size);
    return py_none;
}

PY_GLUE py_object py_shrink(size_t count, const py_object *given, py_keywords *keywords)
{
    static const uint16_t names[] = {PY_NAME(source), PY_NAME(width), PY_NAME(height),
                                     PY_NAME(factor), PY_NAME(target)};
    py_arguments call;
    py_span source, target;
    int32_t width, height, factor;
    size_t columns, rows, y;
    uint32_t share;
    py_parse(&call, names, 5, 5, count, given, keywords);
    width = py_number(&call, 1, 1, PY_MAX_SIDE);
    height = py_number(&call, 2, 1, PY_MAX_SIDE);
    factor = py_number(&call, 3, 1, PY_MAX_FACTOR);
    columns = (size_t)py_divide(width, factor);
    rows = (size_t)py_divide(height, factor);
    share = (uint32_t)py_divide((1 << 24) - 1, factor * factor) + 1;
    py_bytes(&call, 0, PY_READ, (size_t)(width * height), &source);
    py_bytes(&call, 4, PY_WRITE, columns * rows, &target);
    py_require_behind(&target, &source);
    for (y = 0; y < rows; y++) {
        py_shrink_row(source.start + y * (size_t)(factor * width), (size_t)width, (size_t)factor,
                      share, target.start + y * columns, columns);
    }
    return py_none;
}

#define PY_FUNCTIONS(FUNCTION) \
    FUNCTION(gray, py_gray, 4) \
    FUNCTION(flip, py_flip, 1) \
    FUNCTION(shrink, py_shrink, 5)
#define PY_CONSTANTS(CONSTANT) \
    CONSTANT(RGB565_BE, PY_RGB565_BE) \
    CONSTANT(RGB565_LE, PY_RGB565_LE) \
    CONSTANT(YUYV, PY_YUYV) \
    CONSTANT(UYVY, PY_UYVY)
