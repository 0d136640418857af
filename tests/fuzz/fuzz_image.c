// Fuzzes the picture readers: our own for Radiance, PFM, TGA and BMP, and our use of the libraries.
#include "io/image/decode.h"
#include "support.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    // Large pictures reach no other code, and would take nearly all the time.
    size_t decoded_bytes;
    if (wt_image_measure(bytes, size, &decoded_bytes, NULL) != WT_OK || decoded_bytes > 1 << 20)
        return 0;
    wt_image image;
    wt_image_decode(bytes, size, &image, &(wt_error){0});
    wt_image_release(&image);
    return 0;
}
