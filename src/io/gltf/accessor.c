// Checking accessors, and reading them as floats or indices.
#include "base/parallel.h"
#include "io/bytes.h"
#include "io/gltf/document.h"

#include <string.h>

enum { GRAIN = 1 << 16 };

size_t wt_gltf_component_bytes(uint64_t component) {
    if (component == WT_GLTF_I8 || component == WT_GLTF_U8) return 1;
    if (component == WT_GLTF_I16 || component == WT_GLTF_U16) return 2;
    return component == WT_GLTF_U32 || component == WT_GLTF_F32 ? 4 : 0;
}

bool wt_gltf_is_index_type(uint64_t component) {
    return component == WT_GLTF_U8 || component == WT_GLTF_U16 || component == WT_GLTF_U32;
}

static uint32_t load_index(const uint8_t *bytes, wt_gltf_component component, size_t index) {
    if (component == WT_GLTF_U32) return wt_load_u32(bytes + index * 4, false);
    return component == WT_GLTF_U16 ? wt_load_u16(bytes + index * 2, false) : bytes[index];
}

static float load_float(const wt_gltf_accessor *accessor, const uint8_t *bytes, size_t index) {
    float value, one;
    switch (accessor->component) {
    case WT_GLTF_I8: value = (int8_t)bytes[index], one = INT8_MAX; break;
    case WT_GLTF_U8: value = bytes[index], one = UINT8_MAX; break;
    case WT_GLTF_I16:
        value = (int16_t)wt_load_u16(bytes + index * 2, false), one = INT16_MAX;
        break;
    case WT_GLTF_U16: value = wt_load_u16(bytes + index * 2, false), one = UINT16_MAX; break;
    case WT_GLTF_U32: value = (float)wt_load_u32(bytes + index * 4, false), one = 0x1p32f; break;
    default: return wt_load_f32(bytes + index * 4, false);
    }
    return accessor->normalized ? WT_MAX(value / one, -1) : value;
}

static size_t element_bytes(const wt_gltf_accessor *accessor) {
    return accessor->width * wt_gltf_component_bytes(accessor->component);
}

static const uint8_t *find_element(const wt_gltf_accessor *accessor, size_t index) {
    static const uint8_t zeros[16 * sizeof(float)];
    for (size_t low = 0, high = accessor->sparse_count; low < high;) {
        size_t middle = (low + high) / 2;
        size_t found = load_index(accessor->sparse_indices, accessor->sparse_component, middle);
        if (found == index) return accessor->sparse_values + middle * element_bytes(accessor);
        if (found < index)
            low = middle + 1;
        else
            high = middle;
    }
    return accessor->bytes ? accessor->bytes + index * accessor->stride : zeros;
}

typedef struct reading {
    const wt_gltf_accessor *accessor;
    const uint32_t *picks;
    uint32_t width;
    float padding;
    void *out;
} reading;

// Copies the range if the file holds it just as it is wanted.
static bool copy_range(const reading *job, wt_gltf_component wanted, size_t begin, size_t end) {
    const wt_gltf_accessor *from = job->accessor;
    if (job->picks || !from->bytes || from->sparse_count || from->component != wanted ||
        from->width != job->width || from->stride != element_bytes(from))
        return false;
    size_t start = begin * from->stride;
    memcpy((uint8_t *)job->out + start, from->bytes + start, (end - begin) * from->stride);
    return true;
}

static void read_float_range(void *context, size_t begin, size_t end) {
    const reading *job = context;
    if (copy_range(job, WT_GLTF_F32, begin, end)) return;
    float *out = (float *)job->out + begin * job->width;
    for (size_t i = begin; i < end; i++) {
        const uint8_t *element = find_element(job->accessor, job->picks ? job->picks[i] : i);
        for (size_t c = 0; c < job->width; c++)
            *out++ =
                c < job->accessor->width ? load_float(job->accessor, element, c) : job->padding;
    }
}

static void read_index_range(void *context, size_t begin, size_t end) {
    const reading *job = context;
    if (copy_range(job, WT_GLTF_U32, begin, end)) return;
    uint32_t *out = job->out;
    for (size_t i = begin; i < end; i++)
        out[i] = load_index(find_element(job->accessor, i), job->accessor->component, 0);
}

float *wt_gltf_read_floats(const wt_gltf_accessor *accessor, const uint32_t *picks, size_t count,
                           uint32_t width, float padding) {
    reading job = {accessor, picks, width, padding, wt_allocate(count, width * sizeof(float))};
    if (job.out) wt_parallel_for(count, GRAIN, read_float_range, &job);
    return job.out;
}

uint32_t *wt_gltf_read_indices(const wt_gltf_accessor *accessor, size_t count) {
    reading job = {.accessor = accessor, .width = 1, .out = wt_allocate(count, sizeof(uint32_t))};
    if (job.out) wt_parallel_for(count, GRAIN, read_index_range, &job);
    return job.out;
}

wt_status wt_gltf_read_all(const wt_gltf_document *document, const wt_gltf_accessor *accessor,
                           float **values, wt_error *error) {
    WT_TRY(
        wt_import_claim(document->import, accessor->count, accessor->width * sizeof(float), error));
    *values = wt_gltf_read_floats(accessor, NULL, accessor->count, accessor->width, 0);
    return *values ? WT_OK : wt_fail_memory(error);
}

const wt_gltf_accessor *wt_gltf_accessor_of(const wt_gltf_document *document, const json_t *object,
                                            const char *key, uint32_t least, uint32_t most,
                                            wt_error *error) {
    uint32_t index = wt_json_index(object, key, json_array_size(document->json.accessors), error);
    if (index == WT_NONE || error->status != WT_OK) return NULL;
    const wt_gltf_accessor *accessor = &document->accessors[index];
    if (accessor->width >= least && accessor->width <= most) return accessor;
    wt_error_set(error, WT_ERROR_INVALID_DATA,
                 "\"%s\": accessor %u has %u components, but needs %u", key, index, accessor->width,
                 least);
    return NULL;
}

// Finds `count` elements of `size` bytes by the members "bufferView" and "byteOffset". They are
// tightly packed if `stride` is null.
static wt_status locate(const wt_gltf_document *document, const json_t *json, size_t count,
                        size_t size, const uint8_t **bytes, size_t *stride, wt_error *error) {
    uint32_t index =
        wt_json_needed_index(json, "bufferView", json_array_size(document->json.views), error);
    size_t offset = wt_json_size(json, "byteOffset", 0, error);
    WT_TRY(error->status);
    const wt_gltf_bytes *view = &document->views[index];
    size_t step = stride && view->stride ? view->stride : size;
    if (step < size)
        return wt_invalid(error, "its elements have %zu bytes, but bufferView %u's stride is %zu",
                          size, index, step);
    size_t end = offset + (count ? (count - 1) * step + size : 0);
    if (end > view->size)
        return wt_invalid(error, "it ends at byte %zu, but bufferView %u has %zu", end, index,
                          view->size);
    *bytes = view->bytes + offset;
    if (stride) *stride = step;
    return WT_OK;
}

static wt_status read_sparse(const wt_gltf_document *document, const json_t *json,
                             wt_gltf_accessor *accessor, wt_error *error) {
    const json_t *indices = wt_json_object(json, "indices", error);
    const json_t *values = wt_json_object(json, "values", error);
    uint64_t count = wt_json_size(json, "count", 0, error);
    uint64_t component = wt_json_size(indices, "componentType", 0, error);
    WT_TRY(error->status);
    if (count > accessor->count) return wt_invalid(error, "its count exceeds the accessor's");
    if (!wt_gltf_is_index_type(component))
        return wt_invalid(error, "its indices must be unsigned integers");
    WT_TRY(locate(document, indices, count, wt_gltf_component_bytes(component),
                  &accessor->sparse_indices, NULL, error));
    WT_TRY(locate(document, values, count, element_bytes(accessor), &accessor->sparse_values, NULL,
                  error));
    // Many accessors may name one long list, and each costs the time to check it.
    WT_TRY(wt_import_claim(document->import, count, sizeof(uint32_t), error));
    accessor->sparse_component = (wt_gltf_component)component;
    accessor->sparse_count = (uint32_t)count;
    for (uint32_t i = 0, least = 0; i < count; i++) {
        uint32_t index = load_index(accessor->sparse_indices, accessor->sparse_component, i);
        if (index >= accessor->count)
            return wt_invalid(error, "index %u is out of range; there are %u", index,
                              accessor->count);
        if (index < least) return wt_invalid(error, "its indices do not rise");
        least = index + 1;
    }
    return WT_OK;
}

static wt_status read_accessor(const wt_gltf_document *document, const json_t *json,
                               wt_gltf_accessor *accessor, wt_error *error) {
    // Nothing in glTF reads a MAT2 or MAT3, so the padding of their columns is left aside.
    static const char *const types[] = {"",     "SCALAR", "VEC2", "VEC3", "VEC4",
                                        "MAT2", "MAT3",   "MAT4", NULL};
    static const uint32_t widths[] = {0, 1, 2, 3, 4, 4, 9, 16};
    uint64_t component = wt_json_size(json, "componentType", 0, error);
    uint64_t count = wt_json_size(json, "count", UINT64_MAX, error);
    const json_t *sparse = wt_json_object(json, "sparse", error);
    uint32_t view = wt_json_index(json, "bufferView", json_array_size(document->json.views), error);
    accessor->width = widths[wt_json_choice(json, "type", types, error)];
    accessor->normalized = wt_json_bool(json, "normalized", false, error);
    WT_TRY(error->status);
    if (!accessor->width || count == UINT64_MAX)
        return wt_invalid(error, "\"%s\" is missing", accessor->width ? "count" : "type");
    if (!wt_gltf_component_bytes(component))
        return wt_invalid(error, "\"componentType\" is missing or unknown");
    if (count > WT_MAX_MESH_ELEMENTS)
        return wt_fail(error, WT_ERROR_LIMIT, "its count of %llu is past the limit of %d",
                       (unsigned long long)count, WT_MAX_MESH_ELEMENTS);
    accessor->component = (wt_gltf_component)component;
    accessor->count = (uint32_t)count;
    if (view != WT_NONE)
        WT_TRY(locate(document, json, count, element_bytes(accessor), &accessor->bytes,
                      &accessor->stride, error));
    if (!sparse) return WT_OK;
    return wt_error_context(error, read_sparse(document, sparse, accessor, error), "sparse");
}

wt_status wt_gltf_read_accessors(wt_gltf_document *document, wt_error *error) {
    const json_t *list = document->json.accessors;
    document->accessors = wt_allocate_zeroed(json_array_size(list), sizeof(wt_gltf_accessor));
    if (!document->accessors) return wt_fail_memory(error);
    for (size_t i = 0; i < json_array_size(list); i++) {
        wt_status status =
            read_accessor(document, json_array_get(list, i), &document->accessors[i], error);
        WT_TRY(wt_json_blame(error, status, "accessor", list, i));
    }
    return WT_OK;
}
