// Only meshes of equal sizes and bounds are hashed, and only those of equal hashes are compared.
#include "render/twins.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "interop/types.h"

enum { ARRAY_COUNT = WT_ATTRIBUTE_COUNT + 1 };

typedef struct span {
    const void *data;
    size_t bytes;
} span;

typedef struct entry {
    uint64_t hash;
    uint32_t mesh;
    uint32_t leader; // the first mesh with this hash
} entry;

typedef struct search {
    const wt_mesh *meshes;
    entry *entries;
    uint32_t *twins;
} search;

static void list_arrays(const wt_mesh *mesh, span arrays[ARRAY_COUNT]) {
    wt_mesh_desc desc = mesh->desc;
    wt_attribute list[WT_ATTRIBUTE_COUNT];
    wt_mesh_attributes(&desc, list);
    for (int i = 0; i < WT_ATTRIBUTE_COUNT; i++) {
        const float *values = *list[i].values;
        arrays[i] = (span){values, values ? desc.vertex_count * list[i].width * sizeof(float) : 0};
    }
    arrays[WT_ATTRIBUTE_COUNT] = (span){desc.indices, desc.triangle_count * sizeof(uint32_t[3])};
}

static void hash_contents(void *context, size_t begin, size_t end) {
    const search *s = context;
    for (entry *e = s->entries + begin; e < s->entries + end; e++) {
        span arrays[ARRAY_COUNT];
        list_arrays(&s->meshes[e->mesh], arrays);
        for (int i = 0; i < ARRAY_COUNT; i++)
            e->hash = wt_hash_bytes(e->hash, arrays[i].data, arrays[i].bytes);
    }
}

static bool are_twins(const wt_mesh *a, const wt_mesh *b) {
    span x[ARRAY_COUNT], y[ARRAY_COUNT];
    list_arrays(a, x);
    list_arrays(b, y);
    for (int i = 0; i < ARRAY_COUNT; i++)
        if (x[i].bytes != y[i].bytes ||
            (x[i].bytes && memcmp(x[i].data, y[i].data, x[i].bytes) != 0))
            return false;
    return a->desc.tangents_follow_uvs == b->desc.tangents_follow_uvs;
}

static void confirm(void *context, size_t begin, size_t end) {
    const search *s = context;
    for (const entry *e = s->entries + begin; e < s->entries + end; e++)
        if (e->mesh != e->leader && are_twins(&s->meshes[e->mesh], &s->meshes[e->leader]))
            s->twins[e->mesh] = e->leader;
}

static int compare_entries(const void *a, const void *b) {
    const entry *x = a, *y = b;
    return x->hash != y->hash ? (x->hash > y->hash ? 1 : -1)
                              : (x->mesh > y->mesh) - (x->mesh < y->mesh);
}

// Keeps the entries whose hash another has too, and returns how many.
static size_t keep_repeated(entry *entries, size_t count) {
    qsort(entries, count, sizeof *entries, compare_entries);
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        entry leader = entries[first];
        while (end < count && entries[end].hash == leader.hash) end++;
        for (size_t i = first; end - first > 1 && i < end; i++)
            entries[kept++] = (entry){leader.hash, entries[i].mesh, leader.mesh};
    }
    return kept;
}

wt_status wt_find_twins(const wt_scene *scene, uint32_t *twins, wt_error *error) {
    search s = {scene->meshes.items, wt_allocate(scene->meshes.count, sizeof(entry)), twins};
    if (!s.entries) return wt_fail_memory(error);
    size_t count = 0;
    for (uint32_t i = 0; i < scene->meshes.count; i++) {
        const wt_mesh *mesh = &s.meshes[i];
        uint64_t sizes = (uint64_t)mesh->desc.vertex_count << 32 | mesh->desc.triangle_count;
        uint64_t hash = wt_hash_bytes(sizes + mesh->desc.tangents_follow_uvs, &mesh->bounds,
                                      sizeof mesh->bounds);
        if (twins[i] != WT_NONE && mesh->desc.triangle_count)
            s.entries[count++] = (entry){hash, i, i};
        twins[i] = i;
    }
    count = keep_repeated(s.entries, count);
    size_t grain = 1 + count / 1024;
    wt_parallel_for(count, grain, hash_contents, &s);
    wt_parallel_for(keep_repeated(s.entries, count), grain, confirm, &s);
    free(s.entries);
    return WT_OK;
}
