// Reading WebP through libwebp.
#include "base/error.h"
#include "io/image/codecs.h"

#include <webp/decode.h>

wt_status wt_webp_decode(const uint8_t *bytes, size_t size, wt_image *rgba, wt_error *error) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(bytes, size, &features) != VP8_STATUS_OK)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "its header is damaged or truncated");
    if (features.has_animation) return wt_fail(error, WT_ERROR_UNSUPPORTED, "it is an animation");
    WT_TRY(wt_decode_allocate(rgba, features.width, features.height, WT_PIXEL_U8, size, error));
    if (!WebPDecodeRGBAInto(bytes, size, rgba->pixels, wt_image_bytes(rgba), features.width * 4))
        return wt_fail(error, WT_ERROR_INVALID_DATA, "its pixels are damaged or truncated");
    return WT_OK;
}
