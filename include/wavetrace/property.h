// The editable values of materials, instances and lights, by name, for editors and files.
#ifndef WAVETRACE_PROPERTY_H
#define WAVETRACE_PROPERTY_H

#include "wavetrace/scene.h"

typedef enum wt_object_kind {
    WT_OBJECT_MATERIAL,
    WT_OBJECT_INSTANCE,
    WT_OBJECT_LIGHT,
    WT_OBJECT_KIND_COUNT
} wt_object_kind;

typedef enum wt_property_type {
    WT_PROPERTY_NUMBERS,   // floats
    WT_PROPERTY_COLOR,     // the same: linear RGB, and alpha if there are four
    WT_PROPERTY_FLAG,      // 0 or 1
    WT_PROPERTY_CHOICE,    // the index of one of `choices`
    WT_PROPERTY_TRANSFORM, // a wt_transform, row by row
} wt_property_type;

enum { WT_MAX_PROPERTY_VALUES = 12 };

typedef struct wt_property {
    wt_object_kind kind;
    const char *name;  // that of the descriptor's field
    const char *group; // a heading that neighbours in the table share
    wt_property_type type;
    uint32_t count;
    size_t offset;              // in the kind's descriptor
    double lowest, highest;     // a range for sliders; the scene has its own checks
    const char *const *choices; // ends with null
    uint32_t light_types;       // a bit for each wt_light_type that reads it; 0 is all
} wt_property;

// Null past the end.
WT_API const wt_property *wt_property_at(uint32_t index);
// Null if there is none.
WT_API const wt_property *wt_property_find(wt_object_kind kind, const char *name);

// Reads `count` values from a descriptor of the property's kind.
WT_API void wt_property_read(const wt_property *property, const void *desc, double *values);

// The descriptor, or the name, of the `index`-th object of a kind; null past the end.
WT_API const void *wt_scene_object(const wt_scene *scene, wt_object_kind kind, uint32_t index);
WT_API const char *wt_scene_object_name(const wt_scene *scene, wt_object_kind kind, uint32_t index);

// Edits the `index`-th object of the property's kind. A failure leaves the scene as it was.
WT_API wt_status wt_scene_set_property(wt_scene *scene, const wt_property *property, uint32_t index,
                                       const double *values, wt_error *error);

#endif
