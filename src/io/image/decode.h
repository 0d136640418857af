// Decoding a picture file that is in memory.
#ifndef WT_IO_IMAGE_DECODE_H
#define WT_IO_IMAGE_DECODE_H

#include "wavetrace/image_file.h"

// Decodes as wt_image_load does, by signature. Thread-safe. A failure leaves `rgba` zeroed, and
// its message names no file. An unknown format is WT_ERROR_UNSUPPORTED.
wt_status wt_image_decode(const void *bytes, size_t size, wt_image *rgba, wt_error *error);
// Reads only the header, and gives the bytes that decoding would allocate for the pixels.
wt_status wt_image_measure(const void *bytes, size_t size, size_t *decoded_bytes, wt_error *error);

#endif
