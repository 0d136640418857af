#include "io/ply/record.h"

#include "base/error.h"
#include "io/bytes.h"

static wt_status fail_truncated(wt_error *error) {
    return wt_fail(error, WT_ERROR_INVALID_DATA, "the file is truncated");
}

static inline double load_value(const char *at, wt_ply_type type, bool big_endian) {
    switch (type) {
    case WT_PLY_I8: return (int8_t)*at;
    case WT_PLY_U8: return (uint8_t)*at;
    case WT_PLY_I16: return (int16_t)wt_load_u16(at, big_endian);
    case WT_PLY_U16: return wt_load_u16(at, big_endian);
    case WT_PLY_I32: return (int32_t)wt_load_u32(at, big_endian);
    case WT_PLY_U32: return wt_load_u32(at, big_endian);
    case WT_PLY_F32: return wt_load_f32(at, big_endian);
    default: return wt_load_f64(at, big_endian);
    }
}

// `values` may be null, to skip them.
static inline wt_status take_values(wt_text *data, wt_ply_encoding encoding, wt_ply_type type,
                                    double *values, size_t count, wt_error *error) {
    if (encoding == WT_PLY_TEXT) {
        if (values) return wt_model_take_numbers(data, values, count, error);
        for (size_t i = 0; i < count; i++)
            if (!wt_text_size(wt_text_take_word(data)))
                return wt_fail(error, WT_ERROR_INVALID_DATA, "a number is missing");
        return WT_OK;
    }
    size_t size = wt_ply_type_bytes(type);
    if (count * size > wt_text_size(*data)) return fail_truncated(error);
    for (size_t i = 0; values && i < count; i++)
        values[i] = load_value(data->at + i * size, type, encoding == WT_PLY_BIG_ENDIAN);
    data->at += count * size;
    return WT_OK;
}

// No list can be longer than the bytes that are left, so a stated length never costs memory.
static inline wt_status take_length(wt_text *data, wt_ply_encoding encoding,
                                    const wt_ply_property *property, size_t *length,
                                    wt_error *error) {
    *length = 1;
    if (!property->list) return WT_OK;
    double value = 0;
    WT_TRY(take_values(data, encoding, property->count_type, &value, 1, error));
    if (!(value >= 0 && value <= (double)wt_text_size(*data)) || (double)(int64_t)value != value)
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "a list of %.0f values is damaged or truncated", value);
    *length = (size_t)(int64_t)value;
    return WT_OK;
}

wt_status wt_ply_take_record(wt_text *data, wt_ply_encoding encoding, const wt_ply_element *element,
                             wt_ply_record *record, wt_error *error) {
    wt_text line;
    if (encoding == WT_PLY_TEXT) {
        wt_text_skip_space(data);
        line = wt_text_take_line(data);
        data = &line;
    }
    for (size_t i = 0; i < element->properties.count; i++) {
        const wt_ply_property *property = &element->properties.items[i];
        size_t length;
        WT_TRY(take_length(data, encoding, property, &length, error));
        double *values = property->role < WT_PLY_UNUSED ? &record->values[property->role] : NULL;
        if (property->role > WT_PLY_UNUSED) {
            size_t list = property->role - WT_PLY_INDICES;
            if (!wt_array_reserve(&record->lists[list], length)) return wt_fail_memory(error);
            record->lists[list].count = length;
            values = record->lists[list].items;
        }
        WT_TRY(take_values(data, encoding, property->type, values, length, error));
    }
    if (encoding == WT_PLY_TEXT && wt_text_skip_space(data) && *data->at != '#')
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "its line has more values than the header states");
    return WT_OK;
}

wt_status wt_ply_skip_record(wt_text *data, wt_ply_encoding encoding, const wt_ply_element *element,
                             size_t *corners, wt_error *error) {
    *corners = 0;
    wt_text line;
    if (encoding == WT_PLY_TEXT) {
        if (!wt_text_skip_space(data)) return fail_truncated(error);
        line = wt_text_take_line(data);
        data = &line;
        if (!wt_ply_has(element, WT_PLY_INDICES, 1)) return WT_OK;
    }
    for (size_t i = 0; i < element->properties.count; i++) {
        const wt_ply_property *property = &element->properties.items[i];
        size_t length;
        WT_TRY(take_length(data, encoding, property, &length, error));
        if (property->role == WT_PLY_INDICES) {
            *corners = length;
            if (encoding == WT_PLY_TEXT) break;
        }
        WT_TRY(take_values(data, encoding, property->type, NULL, length, error));
    }
    return WT_OK;
}

void wt_ply_record_release(wt_ply_record *record) {
    free(record->lists[0].items);
    free(record->lists[1].items);
}
