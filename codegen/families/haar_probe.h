/* For training: the cells of windows that `mine` gave, row by row, as the scanner makes them. */
EXPORT int read_cells(const job *task, const int32_t *hits, int count, uint8_t *out, int size)
{
    uc_scan scan;
    uc_model model;
    uc_region centre;
    uc_band band;
    int error = begin(&scan, &model, task);
    for (; !error && count--; hits += 6) {
        int32_t x = hits[1] + (hits[3] >> 1), y = hits[2] + (hits[4] >> 1), row, column;
        if (hits[0] < 0 || hits[0] >= scan.scale_count) return UCASCADE_ERROR_ARGUMENT;
        uc_set_region(&centre, x, y, x, y);
        uc_band_open(&band, &scan, hits[0], &centre);
        if (band.y.first + band.y.stride != band.y.last ||
            (band.span - 1) * band.words[UC_BAND_ROWS] != size) {
            return UCASCADE_ERROR_ARGUMENT;
        }
        for (row = 0; row < band.words[UC_BAND_ROWS]; row++) {
            const uint8_t *cells = uc_band_cells(&band, band.next + row);
            for (column = 0; column < band.span - 1; column++) *out++ = cells[column];
        }
    }
    return error;
}
