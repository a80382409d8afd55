#include "renderer/scene/sheet.h"

#include <stdlib.h>
#include <string.h>

static void destroy(struct resource *resource) {
    struct sheet *sheet = (struct sheet *)resource;
    device_copy_discard(&sheet->copy, DEVICE_TEXTURE);
    free(sheet);
}

struct sheet *sheet_allocate(int width, int height) {
    size_t bytes = sizeof(struct sheet) + (size_t)width * (size_t)height * sizeof(int32_t);
    struct sheet *sheet = malloc(bytes);
    if (sheet)
        *sheet = (struct sheet){
            .resource = {.bytes = bytes, .destroy = destroy}, .width = width, .height = height};
    return sheet;
}

void sheet_paste(struct sheet *sheet, int left, int top, const void *plane, int stride, int side) {
    for (ptrdiff_t y = 0; y < side; y++)
        memcpy(sheet->words + (top + y) * sheet->width + left, (const int32_t *)plane + y * stride,
               (size_t)side * sizeof(int32_t));
}
