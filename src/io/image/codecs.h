// The reader and writer of each picture format, and what they share.
#ifndef WT_IO_IMAGE_CODECS_H
#define WT_IO_IMAGE_CODECS_H

#include "io/output.h"
#include "wavetrace/image_file.h"

// Refuses `decoded_bytes` if that is far more than a file of `file_bytes` holds.
wt_status wt_decode_check_expansion(uint64_t decoded_bytes, size_t file_bytes, wt_error *error);
// Checks the size that a file states against the limits, then allocates four channels.
wt_status wt_decode_allocate(wt_image *rgba, int64_t width, int64_t height, wt_pixel_type type,
                             size_t file_bytes, wt_error *error);
wt_status wt_decode_fail_truncated(wt_error *error);

// The signature has been checked, and `rgba` is zeroed. The caller releases it after a failure.
typedef wt_status wt_decoder(const uint8_t *bytes, size_t size, wt_image *rgba, wt_error *error);
wt_decoder wt_png_decode, wt_jpeg_decode, wt_webp_decode, wt_bmp_decode, wt_tga_decode,
    wt_radiance_decode, wt_exr_decode, wt_pfm_decode;

// TGA has no signature, so this asks whether the header makes sense.
bool wt_tga_is_plausible(const uint8_t *bytes, size_t size);

// The layers have been checked against the format.
typedef wt_status wt_encoder(const wt_image_output *picture, const wt_output *output,
                             wt_error *error);
wt_encoder wt_png_encode, wt_jpeg_encode, wt_pfm_encode, wt_exr_encode;

#endif
