#include "io/gltf/json.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define FAULT(error, ...)                                                                          \
    ((error)->status == WT_OK ? (void)wt_invalid(error, __VA_ARGS__) : (void)0)

static json_t *member(const json_t *object, const char *key) {
    json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static json_t *typed(const json_t *object, const char *key, json_type type, const char *type_name,
                     wt_error *error) {
    json_t *value = member(object, key);
    if (!value || json_typeof(value) == type) return value;
    FAULT(error, "\"%s\" must be %s", key, type_name);
    return NULL;
}

json_t *wt_json_object(const json_t *object, const char *key, wt_error *error) {
    return typed(object, key, JSON_OBJECT, "an object", error);
}

json_t *wt_json_array(const json_t *object, const char *key, wt_error *error) {
    return typed(object, key, JSON_ARRAY, "an array", error);
}

json_t *wt_json_objects(const json_t *object, const char *key, wt_error *error) {
    json_t *array = wt_json_array(object, key, error);
    for (size_t i = 0; i < json_array_size(array); i++) {
        if (json_is_object(json_array_get(array, i))) continue;
        FAULT(error, "item %zu of \"%s\" must be an object", i, key);
        return NULL;
    }
    return array;
}

json_t *wt_json_extension(const json_t *object, const char *name, wt_error *error) {
    return wt_json_object(wt_json_object(object, "extensions", error), name, error);
}

const char *wt_json_string(const json_t *object, const char *key, const char *fallback,
                           wt_error *error) {
    const json_t *value = typed(object, key, JSON_STRING, "a string", error);
    return value ? json_string_value(value) : fallback;
}

uint32_t wt_json_choice(const json_t *object, const char *key, const char *const *names,
                        wt_error *error) {
    const char *text = wt_json_string(object, key, names[0], error);
    for (uint32_t i = 0; names[i]; i++)
        if (strcmp(text, names[i]) == 0) return i;
    FAULT(error, "\"%s\" has the unknown value \"%.100s\"", key, text);
    return 0;
}

bool wt_json_bool(const json_t *object, const char *key, bool fallback, wt_error *error) {
    const json_t *value = member(object, key);
    if (json_is_boolean(value)) return json_is_true(value);
    if (value) FAULT(error, "\"%s\" must be true or false", key);
    return fallback;
}

static uint64_t as_size(const json_t *value, const char *key, uint64_t fallback, wt_error *error) {
    double number = json_is_number(value) ? json_number_value(value) : -1;
    if (number >= 0 && number <= 0x1p53 && number == floor(number)) return (uint64_t)number;
    FAULT(error, "\"%s\" %s", key, value ? "must be a whole number from 0 to 2^53" : "is missing");
    return fallback;
}

uint64_t wt_json_size(const json_t *object, const char *key, uint64_t fallback, wt_error *error) {
    const json_t *value = member(object, key);
    return value ? as_size(value, key, fallback, error) : fallback;
}

uint32_t wt_json_as_index(const json_t *value, const char *key, size_t count, wt_error *error) {
    uint64_t index = as_size(value, key, UINT64_MAX, error);
    if (index < count) return (uint32_t)index;
    FAULT(error, "\"%s\": index %llu is out of range; there are %zu", key,
          (unsigned long long)index, count);
    return WT_NONE;
}

uint32_t wt_json_needed_index(const json_t *object, const char *key, size_t count,
                              wt_error *error) {
    return wt_json_as_index(member(object, key), key, count, error);
}

uint32_t wt_json_index(const json_t *object, const char *key, size_t count, wt_error *error) {
    const json_t *value = member(object, key);
    return value ? wt_json_as_index(value, key, count, error) : WT_NONE;
}

static double as_number(const json_t *value, const char *key, wt_error *error) {
    if (json_is_number(value) && fabs(json_number_value(value)) < 0x1.ffffffp127)
        return fmax(-FLT_MAX, fmin(json_number_value(value), FLT_MAX));
    FAULT(error, "\"%s\" must hold numbers that fit a 32-bit float", key);
    return 0;
}

float wt_json_float(const json_t *object, const char *key, float fallback, wt_error *error) {
    const json_t *value = member(object, key);
    return value ? (float)as_number(value, key, error) : fallback;
}

static const json_t *numbers(const json_t *object, const char *key, size_t count, wt_error *error) {
    const json_t *array = wt_json_array(object, key, error);
    if (!array || json_array_size(array) == count) return array;
    FAULT(error, "\"%s\" has %zu numbers, but needs %zu", key, json_array_size(array), count);
    return NULL;
}

bool wt_json_floats(const json_t *object, const char *key, float *values, size_t count,
                    wt_error *error) {
    const json_t *array = numbers(object, key, count, error);
    for (size_t i = 0; array && i < count; i++)
        values[i] = (float)as_number(json_array_get(array, i), key, error);
    return array;
}

bool wt_json_doubles(const json_t *object, const char *key, double *values, size_t count,
                     wt_error *error) {
    const json_t *array = numbers(object, key, count, error);
    for (size_t i = 0; array && i < count; i++)
        values[i] = as_number(json_array_get(array, i), key, error);
    return array;
}

const char *wt_json_name(const json_t *object) {
    const char *name = json_string_value(json_object_get(object, "name"));
    return name ? name : "";
}

wt_json_label wt_json_label_of(const char *kind, const json_t *array, size_t index) {
    const char *name = wt_json_name(json_array_get(array, index));
    int length = (int)strnlen(name, 100);
    while (length && (name[length] & 0xc0) == 0x80) length--; // not within a UTF-8 character
    wt_json_label label;
    if (length)
        snprintf(label.text, sizeof label.text, "%s %zu \"%.*s\"", kind, index, length, name);
    else
        snprintf(label.text, sizeof label.text, "%s %zu", kind, index);
    return label;
}

wt_status wt_json_blame(wt_error *error, wt_status status, const char *kind, const json_t *array,
                        size_t index) {
    if (status == WT_OK) return WT_OK;
    wt_error_context(error, status, "%s", wt_json_label_of(kind, array, index).text);
    return status;
}
