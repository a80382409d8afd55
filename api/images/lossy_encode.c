#include "api/images/image.h"

#include <stdio.h>
#include <stdlib.h>
#include <turbojpeg.h>
#include <webp/encode.h>

enum { QUALITY = 92, WEBP_EFFORT = 1 };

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

static int write_webp(const uint8_t *data, size_t size, const WebPPicture *picture) {
    return fwrite(data, 1, size, picture->custom_ptr) == size;
}

enum render_status webp_encode(const struct image *image, struct encoded *file) {
    const struct picture *source = image->picture;
    WebPConfig config;
    WebPPicture picture;
    if (!WebPConfigPreset(&config, WEBP_PRESET_DEFAULT, QUALITY) || !WebPPictureInit(&picture))
        return RENDER_OUT_OF_MEMORY;
    config.method = WEBP_EFFORT;
    picture.width = source->width;
    picture.height = source->height;
    picture.writer = write_webp;
    picture.custom_ptr = open_memstream((char **)&file->data, &file->size);
    bool done = picture.custom_ptr &&
                (source->has_alpha ? WebPPictureImportRGBA : WebPPictureImportRGBX)(
                    &picture, source->planes[BUFFER_COLOR][0], 4 * source->stride) &&
                WebPEncode(&config, &picture);
    WebPPictureFree(&picture);
    return picture.custom_ptr && fclose(picture.custom_ptr) == 0 && done ? RENDER_OK
                                                                         : RENDER_OUT_OF_MEMORY;
}
