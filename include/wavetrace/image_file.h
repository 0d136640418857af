// Reading and writing picture files. Every call is thread-safe.
#ifndef WAVETRACE_IMAGE_FILE_H
#define WAVETRACE_IMAGE_FILE_H

#include "wavetrace/image.h"

// A file that states a larger picture is refused before anything is allocated.
enum { WT_MAX_IMAGE_SIDE = 32768, WT_MAX_IMAGE_PIXELS = 1 << 29 };

// Reads a PNG, JPEG, WebP, TGA, BMP, Radiance, EXR or PFM file, whatever its name, as four
// channels. The last three give WT_PIXEL_F32, a 16-bit PNG WT_PIXEL_U16 and the rest WT_PIXEL_U8.
WT_API wt_status wt_image_load(const char *path, wt_image *image, wt_error *error);

typedef enum wt_image_format {
    WT_IMAGE_PNG, // from WT_PIXEL_U8 in sRGB, 3 channels, or 4 whose last is written if it is named
                  // "A"
    WT_IMAGE_JPEG, // the same; the fourth is never written
    WT_IMAGE_PFM,  // from WT_PIXEL_F32, 1 or 3 channels
    WT_IMAGE_EXR,  // from WT_PIXEL_F32, any number of layers
} wt_image_format;

// The format that a path's extension names, in any letter case.
WT_API wt_status wt_image_format_of(const char *path, wt_image_format *format, wt_error *error);

// Fails as saving to `path` would: for its extension, its folder or its permissions.
WT_API wt_status wt_image_check_output(const char *path, wt_error *error);

// Only an EXR keeps the names: the layer {"normal", "XYZ"} has the channels normal.X, normal.Y
// and normal.Z.
typedef struct wt_image_layer {
    const wt_image *image;
    const char *name;     // null for the main picture
    const char *channels; // a letter a channel; null is "Y", "YA", "RGB" or "RGBA"
    bool half;            // in an EXR, 16-bit floats; what is too large becomes the largest
} wt_image_layer;

typedef struct wt_image_attribute {
    const char *name, *text;
} wt_image_attribute;

typedef struct wt_image_output {
    const char *path;
    const wt_image_layer *layers;         // of one size
    uint32_t layer_count;                 // 1, except in an EXR
    const wt_image_attribute *attributes; // for an EXR's header; other formats drop them
    uint32_t attribute_count;
    const char *comment; // for a PNG or JPEG: null, or under 256 ASCII characters
    const char *text;    // if set, the file holds this and no picture
} wt_image_output;

// Writes every file beside its destination, then renames them all: no file is replaced unless all
// were written. A symbolic link is followed, and a replaced file keeps its permissions.
WT_API wt_status wt_image_save_all(const wt_image_output *outputs, uint32_t count, wt_error *error);
// The same for one file with one layer.
WT_API wt_status wt_image_save(const char *path, const wt_image *image, wt_error *error);

// Both do the same for a file that is no picture, such as a report.
WT_API wt_status wt_file_check_output(const char *path, wt_error *error);
WT_API wt_status wt_file_save(const char *path, const void *bytes, size_t size, wt_error *error);

#endif
