// Joins triangles that share an edge into the items that leaves hold.
#include "accel/bvh_tree.h"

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

enum { NO_EDGE = UINT16_MAX };

typedef struct run {
    const wt_gpu_triangle *triangles;
    const uint32_t *indices; // if they deform
    uint32_t count;
    wt_box boxes[RUN];
    uint16_t partners[RUN]; // the partner's edge
    uint16_t table[8 * RUN];
    edge_pair pairs[3 * RUN];
    uint16_t grades[GRADES];
} run;

typedef struct pairing {
    wt_bvh_tree *tree;
    uint32_t first_triangle;
    uint32_t *counts; // of each run's items
    atomic_bool failed;
} pairing;

static wt_vec3 corner_of(const wt_gpu_triangle *triangle, uint32_t corner) {
    corner %= 3;
    return corner == 0 ? triangle->p0 : corner == 1 ? triangle->p1 : triangle->p2;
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
        r->partners[t] = NO_EDGE;
        r->boxes[t] = wt_box_grow(wt_box_grow((wt_box){triangle->p0, triangle->p0}, triangle->p1),
                                  triangle->p2);
        if (is_collapsed(r, t)) continue;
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
    find_pairs(r);
    match_best_first(r);

    size_t start = job->tree->item_count + begin;
    for (uint32_t t = 0; t < r->count; t++) {
        uint32_t edge = r->partners[t], partner = edge / 3, instance = r->triangles[t].instance;
        if (partner < t || is_collapsed(r, t)) continue;
        wt_bvh_item item = {.first = first + t, .second = WT_NONE};
        wt_box box = r->boxes[t];
        if (edge != NO_EDGE) {
            item.second = first + partner;
            item.corner = (uint8_t)((r->partners[partner] + 1u) % 3);
            item.apex = (uint8_t)((edge + 2) % 3);
            box = wt_box_join(box, r->boxes[partner]);
        }
        if (instance != WT_NONE) item.flags = wt_bvh_leaf_flags(&input->instances[instance]);
        job->tree->items[start + count] = item;
        job->tree->pieces[start + count++].box = box;
    }
    job->counts[begin / RUN] = count;
    free(r);
}

bool wt_bvh_pair(wt_bvh_tree *tree, uint32_t first_triangle, uint32_t count, bool final) {
    size_t run_count = wt_divide_up(count, RUN), start = tree->item_count;
    pairing job = {tree, first_triangle, wt_allocate(run_count, sizeof *job.counts), false};
    if (!job.counts) return false;
    wt_parallel_for(count, RUN, pair_run, &job);
    for (size_t r = 0; r < run_count && !job.failed; r++)
        for (size_t i = start + r * RUN; i < start + r * RUN + job.counts[r]; i++) {
            tree->items[tree->item_count] = tree->items[i];
            tree->pieces[tree->item_count] =
                (wt_bvh_piece){tree->pieces[i].box, tree->item_count, 0, final};
            tree->item_count++;
        }
    free(job.counts);
    return !job.failed;
}

void wt_bvh_item_corners(const wt_bvh_tree *tree, const wt_bvh_item *item, wt_vec3 corners[4]) {
    const wt_gpu_triangle *triangles = tree->input->triangles;
    for (uint32_t i = 0; i < 3; i++)
        corners[i] = corner_of(&triangles[item->first], item->corner + i);
    corners[3] =
        item->second == WT_NONE ? corners[0] : corner_of(&triangles[item->second], item->apex);
}
