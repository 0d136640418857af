// Joins triangles that share an edge into the items that leaves hold.
#include "accel/bvh_tree.h"

#include "base/bulk.h"
#include "base/parallel.h"

#include <stdatomic.h>
#include <string.h>

// Partners are sought within runs of this many triangles, whose tables stay in the cache.
enum { RUN = 4096, GRADES = 32, MOST_PROBES = 16 };

// Edge e of triangle t, from corner e to the next, is numbered 3 t + e within its run.
typedef struct edge_pair {
    uint16_t edges[2];
    uint16_t next; // of the same grade
} edge_pair;

enum { NO_EDGE = UINT16_MAX, COLLAPSED = NO_EDGE - 1 };

typedef struct run {
    const wt_gpu_triangle *triangles;
    const uint32_t *indices; // if they deform
    uint32_t count;
    wt_box boxes[RUN];
    uint16_t *partners; // the partner's edge, NO_EDGE or COLLAPSED
    uint16_t table[8 * RUN];
    edge_pair pairs[3 * RUN];
    uint16_t grades[GRADES];
} run;

typedef struct pairing {
    wt_bvh_tree *tree;
    uint32_t first_triangle;
    bool final;
    uint16_t *partners; // for each triangle, as in its run
    uint32_t *starts;   // the number of each run's items, and then of its first
    atomic_bool failed;
} pairing;

static wt_vec3 corner_of(const wt_gpu_triangle *triangle, uint32_t corner) {
    const wt_vec3 *corners[] = {&triangle->p0, &triangle->p1, &triangle->p2};
    return *corners[corner % 3];
}

static wt_box box_of(const wt_gpu_triangle *t) {
    return wt_box_grow(wt_box_grow((wt_box){t->p0, t->p0}, t->p1), t->p2);
}

static bool same_point(wt_vec3 a, wt_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

// Such a triangle's two long edges are one edge, so its neighbours meet without it. One whose
// corners are merely in line may be what closes a T-junction, and one that deforms may open.
static bool is_collapsed(const run *r, uint32_t index) {
    const wt_gpu_triangle *t = &r->triangles[index];
    return !r->indices &&
           (same_point(t->p0, t->p1) || same_point(t->p1, t->p2) || same_point(t->p2, t->p0));
}

static uint32_t hash_point(wt_vec3 point) {
    uint64_t hash = 0;
    for (int axis = 0; axis < 3; axis++) {
        float value = point.at[axis] + 0.0f; // -0 becomes 0
        uint32_t bits;
        memcpy(&bits, &value, sizeof bits);
        hash = (hash ^ hash >> 29 ^ bits) * 0x9e3779b97f4a7c15u;
    }
    return (uint32_t)(hash >> 32);
}

static uint32_t next_edge(uint32_t edge) {
    return edge % 3 == 2 ? edge - 2 : edge + 1;
}

static bool are_opposite(const run *r, uint32_t a, uint32_t b) {
    if (r->indices)
        return a / 3 != b / 3 && r->indices[a] == r->indices[next_edge(b)] &&
               r->indices[b] == r->indices[next_edge(a)];
    const wt_gpu_triangle *s = &r->triangles[a / 3], *t = &r->triangles[b / 3];
    return s->instance == t->instance && same_point(corner_of(s, a), corner_of(t, b + 1)) &&
           same_point(corner_of(s, a + 1), corner_of(t, b));
}

// 0 where the two have the same box; GRADES or more where two leaves would be cheaper than one.
static uint32_t grade_pair(const run *r, uint32_t a, uint32_t b) {
    const float most = 1.1f; // above 1, because fewer leaves also need fewer nodes
    float apart = wt_box_half_area(r->boxes[a]) + wt_box_half_area(r->boxes[b]);
    float ratio = wt_box_half_area(wt_box_join(r->boxes[a], r->boxes[b])) / apart;
    return ratio < most ? (uint32_t)(WT_MAX(ratio - 0.5f, 0) * (GRADES / (most - 0.5f))) : GRADES;
}

// The earlier edge that runs against `edge`, if any. A bounded search keeps copies of one triangle
// from costing quadratic time.
static uint16_t find_or_enter(run *r, uint32_t hash, uint32_t mask, uint16_t edge) {
    for (uint32_t probe = 0; probe < MOST_PROBES; probe++) {
        uint16_t *entry = &r->table[(hash + probe) & mask];
        if (*entry == NO_EDGE) {
            *entry = edge;
            break;
        }
        if (are_opposite(r, *entry, edge)) return *entry;
    }
    return NO_EDGE;
}

// Lists the shared edges by grade.
static void find_pairs(run *r) {
    uint32_t size = 8, pair_count = 0;
    while (size < 8 * r->count) size *= 2;
    memset(r->table, 0xff, size * sizeof *r->table);
    memset(r->grades, 0xff, sizeof r->grades);
    for (uint32_t t = 0; t < r->count; t++) {
        const wt_gpu_triangle *triangle = &r->triangles[t];
        r->partners[t] = is_collapsed(r, t) ? COLLAPSED : NO_EDGE;
        r->boxes[t] = box_of(triangle);
        if (r->partners[t] == COLLAPSED) continue;
        uint32_t hashes[3] = {hash_point(triangle->p0), hash_point(triangle->p1),
                              hash_point(triangle->p2)};
        for (uint32_t e = 0; e < 3; e++) {
            uint16_t edge = (uint16_t)(3 * t + e);
            uint32_t hash = hashes[e] + hashes[(e + 1) % 3];
            uint16_t other = find_or_enter(r, hash, size - 1, edge);
            uint32_t grade = other == NO_EDGE ? GRADES : grade_pair(r, other / 3u, t);
            if (grade >= GRADES) continue;
            r->pairs[pair_count] = (edge_pair){{other, edge}, r->grades[grade]};
            r->grades[grade] = (uint16_t)pair_count++;
        }
    }
}

static void match_best_first(run *r) {
    for (int grade = 0; grade < GRADES; grade++)
        for (uint32_t i = r->grades[grade]; i != NO_EDGE; i = r->pairs[i].next) {
            uint16_t a = r->pairs[i].edges[0], b = r->pairs[i].edges[1];
            if (r->partners[a / 3] != NO_EDGE || r->partners[b / 3] != NO_EDGE) continue;
            r->partners[a / 3] = b;
            r->partners[b / 3] = a;
        }
}

// A pair is listed at the first of its two triangles.
static bool opens_item(const uint16_t *partners, uint32_t triangle) {
    return partners[triangle] != COLLAPSED && partners[triangle] / 3u >= triangle;
}

static void pair_run(void *context, size_t begin, size_t end) {
    pairing *job = context;
    const wt_accel_input *input = job->tree->input;
    run *r = wt_allocate(1, sizeof *r);
    if (!r) {
        job->failed = true;
        return;
    }
    uint32_t first = job->first_triangle + (uint32_t)begin, count = 0;
    r->triangles = input->triangles + first;
    r->indices = job->tree->deforming ? job->tree->deforming->deforming_indices + 3 * begin : NULL;
    r->count = (uint32_t)(end - begin);
    r->partners = job->partners + begin;
    find_pairs(r);
    match_best_first(r);
    for (uint32_t t = 0; t < r->count; t++) count += opens_item(r->partners, t);
    job->starts[begin / RUN] = count;
    free(r);
}

static void list_items(void *context, size_t begin, size_t end) {
    const pairing *job = context;
    wt_bvh_tree *tree = job->tree;
    uint32_t first = job->first_triangle + (uint32_t)begin, next = job->starts[begin / RUN];
    const wt_gpu_triangle *triangles = tree->input->triangles + first;
    const uint16_t *partners = job->partners + begin;
    for (uint32_t t = 0; t < end - begin; t++) {
        if (!opens_item(partners, t)) continue;
        uint32_t edge = partners[t], partner = edge / 3, instance = triangles[t].instance;
        wt_bvh_item item = {.first = first + t, .second = WT_NONE};
        wt_box box = box_of(&triangles[t]);
        if (edge != NO_EDGE) {
            item.second = first + partner;
            item.corner = (uint8_t)((partners[partner] + 1u) % 3);
            item.apex = (uint8_t)((edge + 2) % 3);
            box = wt_box_join(box, box_of(&triangles[partner]));
        }
        if (instance != WT_NONE) item.flags = wt_bvh_leaf_flags(&tree->input->instances[instance]);
        tree->items[next] = item;
        tree->pieces[next] = (wt_bvh_piece){box, next, 0, job->final};
        next++;
    }
}

static bool pair_all(pairing *job, uint32_t count) {
    wt_bvh_tree *tree = job->tree;
    wt_parallel_for(count, RUN, pair_run, job);
    if (job->failed) return false;
    uint32_t known = tree->item_count;
    for (size_t r = 0; r < wt_divide_up(count, RUN); r++) {
        tree->item_count += job->starts[r];
        job->starts[r] = tree->item_count - job->starts[r];
    }
    wt_bulk_page_in(tree->items + known, (tree->item_count - known) * sizeof *tree->items);
    wt_bulk_page_in(tree->pieces + known, (tree->item_count - known) * sizeof *tree->pieces);
    wt_parallel_for(count, RUN, list_items, job);
    return true;
}

bool wt_bvh_pair(wt_bvh_tree *tree, uint32_t first_triangle, uint32_t count, bool final) {
    pairing job = {tree,
                   first_triangle,
                   final,
                   wt_allocate_paged(count, sizeof *job.partners),
                   wt_allocate(wt_divide_up(count, RUN), sizeof *job.starts),
                   false};
    bool paired = job.partners && job.starts && pair_all(&job, count);
    free(job.partners);
    free(job.starts);
    return paired;
}

void wt_bvh_item_corners(const wt_bvh_tree *tree, const wt_bvh_item *item, wt_vec3 corners[4]) {
    const wt_gpu_triangle *triangles = tree->input->triangles;
    for (uint32_t i = 0; i < 3; i++)
        corners[i] = corner_of(&triangles[item->first], item->corner + i);
    corners[3] =
        item->second == WT_NONE ? corners[0] : corner_of(&triangles[item->second], item->apex);
}
