/* Finds faces in a grey image, and prints x,y,w,h,score for each.
 *
 *     ucascade emit face -o .
 *     cc -O2 detect_pgm.c -o detect_pgm
 *     ./detect_pgm photo.pgm
 *
 * Any image editor saves PGM files; choose 8 bits and the raw (binary) form.
 */
#include <stdio.h>
#include <stdlib.h>

#include "face.h"

#define MAX_BOXES 64

/* The next number of a PGM file's header and the space after it, or 0. */
static int read_number(FILE *file)
{
    int number = 0, next;
    while (fscanf(file, "%5d", &number) == 0 && fgetc(file) == '#') {
        do next = fgetc(file); while (next != '\n' && next != EOF);
    }
    fgetc(file);
    return number;
}

static int fail(const char *path, const char *cause)
{
    fprintf(stderr, "%s: %s\n", path, cause);
    return 1;
}

int main(int argc, char **argv)
{
    ucascade_box boxes[MAX_BOXES];
    FILE *file;
    uint8_t *pixels;
    void *workspace;
    size_t size;
    int width, height, count, at;

    if (argc != 2) return fail("usage", "detect_pgm IMAGE.pgm");
    file = fopen(argv[1], "rb");
    if (!file) return fail(argv[1], "cannot open it");
    if (fgetc(file) != 'P' || fgetc(file) != '5') return fail(argv[1], "not a raw PGM file");
    width = read_number(file);
    height = read_number(file);
    size = face_workspace_size(width, height);
    if (!size || read_number(file) != 255) return fail(argv[1], "too large, or not of 8 bits");

    /* On a board these are static arrays: `emit --frame 320x240` defines FACE_WORKSPACE_SIZE. */
    workspace = malloc(size);
    pixels = (uint8_t *)malloc((size_t)width * (size_t)height);
    if (!workspace || !pixels) return fail(argv[1], "not enough memory");
    if (fread(pixels, (size_t)width, (size_t)height, file) != (size_t)height) {
        return fail(argv[1], "cut short");
    }
    fclose(file);

    count = face_detect(pixels, width, height, width, NULL, workspace, size, boxes, MAX_BOXES);
    for (at = 0; at < count; at++) {
        const ucascade_box *box = &boxes[at];
        printf("%d,%d,%d,%d,%ld\n", box->x, box->y, box->w, box->h, (long)box->score);
    }
    free(pixels);
    free(workspace);
    return count < 0 ? fail(argv[1], "the scan failed") : 0;
}
