#include "api/images/image.h"

#include <stdlib.h>
#include <turbojpeg.h>

enum { QUALITY = 92 };

enum render_status jpeg_encode(const struct image *image, struct encoded *file) {
    const struct picture *picture = image->picture;
    unsigned long size = tjBufSize(picture->width, picture->height, TJSAMP_444);
    tjhandle encoder = tjInitCompress();
    file->data = malloc(size);
    bool done = encoder && file->data &&
                tjCompress2(encoder, picture->planes[BUFFER_COLOR][0], picture->width,
                            4 * picture->stride, picture->height, TJPF_RGBX, &file->data, &size,
                            TJSAMP_444, QUALITY, TJFLAG_NOREALLOC | TJFLAG_ACCURATEDCT) == 0;
    file->size = size;
    if (encoder)
        tjDestroy(encoder);
    return done ? RENDER_OK : RENDER_OUT_OF_MEMORY;
}
