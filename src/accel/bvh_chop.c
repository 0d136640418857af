// Chops long, thin items into short pieces where many of their boxes overlap.
//
// No single spatial cut pays among slivers that cross, so the greedy builder makes none, though
// dozens in a row would. They are made beforehand instead (after Karras and Aila 2013): across each
// sliver's longest axis, on planes that neighbours share.
#include "accel/bvh_tree.h"

#include "base/hash.h"
#include "base/parallel.h"

#include <float.h>
#include <stdatomic.h>

// These were tuned with bench/tree.c on the scenes of bench/thin.py.
#define LEAST_SLACK 4.0f // a box's area over its item's, below which pieces get no tighter
// A crowd is the number of slivers' boxes that a ray meets on its way through a cell.
#define SMALL_CROWD 8.0f
#define LARGE_CROWD 512.0f
#define LEAST_MEAN_CROWD 16.0f // over the bounds of all the small crowds, or they stay whole
#define PIECES_A_CROWD 2.0f    // times the crowd's square root, in a cell's length
#define LEAST_END 0.25         // of a step; a shorter end stays on its neighbour
enum { MOST_PIECES = 256, GRAIN = 4096 };

typedef struct sighting {
    uint32_t cell; // a hash of its place in a grid as coarse as it is long
    float crowd;   // 0 if it is no sliver
    float most_pieces;
} sighting;

typedef struct survey {
    const wt_bvh_tree *tree;
    sighting *sightings; // zeroed
    atomic_uint count;   // of slivers
} survey;

static int longest_axis(wt_box box) {
    wt_vec3 size = wt_box_size(box);
    return size.x >= size.y && size.x >= size.z ? 0 : size.y >= size.z ? 1 : 2;
}

// The area that the boxes of infinitely many pieces would have.
static float least_area(const wt_bvh_tree *tree, uint32_t item) {
    wt_vec3 p[4];
    wt_bvh_item_corners(tree, &tree->items[item], p);
    wt_vec3 diagonal = wt_vec3_sub(p[2], p[0]);
    float area = 0;
    for (int i = 1; i < 4; i += 2) {
        wt_vec3 normal = wt_vec3_cross(diagonal, wt_vec3_sub(p[i], p[0]));
        area += (fabsf(normal.x) + fabsf(normal.y) + fabsf(normal.z)) / 2;
    }
    return area;
}

static void sight_range(void *context, size_t begin, size_t end) {
    survey *job = context;
    uint32_t count = 0;
    for (size_t i = begin; i < end; i++) {
        wt_box box = job->tree->pieces[i].box;
        float area = wt_box_half_area(box), tight = LEAST_SLACK * least_area(job->tree, i);
        if (!(area > 2 * tight) || !isnormal(area)) continue;
        int level;
        float length = wt_vec3_largest(wt_box_size(box));
        float scale = frexpf(length, &level) / length;
        wt_vec3 center = wt_vec3_scale(wt_box_center(box), scale);
        uint64_t cell = (uint64_t)level;
        const double bias = 0x1p31 + 0.5;    // above zero, truncation rounds down
        for (int axis = 0; axis < 3; axis++) // clamped for items that are flat along it
            cell = wt_hash_word(cell, (int64_t)(WT_CLAMP(center.at[axis], -1e9, 1e9) + bias));
        job->sightings[i] = (sighting){(uint32_t)cell, area * scale * scale,
                                       area / WT_MAX(tight, area / MOST_PIECES)};
        count += job->sightings[i].crowd > 0;
    }
    job->count += count;
}

// Turns each sliver's share into the sum over its cell.
static bool sum_crowds(sighting *sightings, uint32_t count, uint32_t slivers) {
    uint32_t size = 64;
    while (size < slivers) size *= 2;
    float *sums = wt_allocate_zeroed(size, sizeof *sums);
    if (!sums) return false;
    for (sighting *s = sightings; s < sightings + count; s++)
        if (s->crowd > 0) sums[s->cell & (size - 1)] += s->crowd;
    for (sighting *s = sightings; s < sightings + count; s++)
        if (s->crowd > 0) s->crowd = sums[s->cell & (size - 1)];
    free(sums);
    return true;
}

// Most scenes have small crowds here and there, in mouldings and screws, which few rays meet.
static float least_crowd(const wt_bvh_tree *tree, const sighting *sightings) {
    wt_box bounds = wt_box_empty();
    double area = 0;
    for (uint32_t i = 0; i < tree->item_count; i++) {
        if (sightings[i].crowd < SMALL_CROWD) continue;
        bounds = wt_box_join(bounds, tree->pieces[i].box);
        area += wt_box_half_area(tree->pieces[i].box);
    }
    return area > 0 && area > LEAST_MEAN_CROWD * wt_box_half_area(bounds) ? SMALL_CROWD
                                                                          : LARGE_CROWD;
}

static bool list_crowded(wt_bvh_tree *tree, const sighting *sightings) {
    float least = least_crowd(tree, sightings);
    for (uint32_t i = 0; i < tree->item_count; i++) {
        if (sightings[i].crowd < least) continue;
        int level;
        float length = frexpf(wt_vec3_largest(wt_box_size(tree->pieces[i].box)), &level);
        // The slivers of a crowd lie about one over its root apart. Shorter pieces save no nodes.
        float wanted =
            WT_MIN(PIECES_A_CROWD * length * sqrtf(sightings[i].crowd), sightings[i].most_pieces);
        if (wanted < 2) continue;
        if (!wt_array_push(
                &tree->slivers,
                (wt_bvh_sliver){.item = i, .crowd = sightings[i].crowd, .wanted = wanted}))
            return false;
        if (!tree->deforming) tree->wanted_pieces += wanted;
    }
    return true;
}

bool wt_bvh_find_slivers(wt_bvh_tree *tree) {
    if ((float)tree->item_count < SMALL_CROWD) return true;
    survey job = {tree, wt_allocate_zeroed(tree->item_count, sizeof *job.sightings), 0};
    if (!job.sightings) return false;
    wt_parallel_for(tree->item_count, GRAIN, sight_range, &job);
    bool listed = !job.count || (sum_crowds(job.sightings, tree->item_count, job.count) &&
                                 list_crowded(tree, job.sightings));
    free(job.sightings);
    return listed;
}

typedef struct chopping {
    wt_bvh_tree *tree;
    float grain; // no piece is much shorter
} chopping;

// The planes across a sliver are at `first`, and then at every `step`, as shares of its length.
typedef struct planes {
    int axis;
    uint32_t count;
    double first, step;
} planes;

// A step is the grain times a power of two, which lines the planes of different slivers up.
static planes planes_of(const chopping *job, const wt_bvh_sliver *sliver) {
    wt_box box = job->tree->pieces[sliver->item].box;
    int axis = longest_axis(box), level;
    double lower = box.lower.at[axis], length = box.upper.at[axis] - lower;
    frexp(M_SQRT1_2 * WT_MAX(length / sliver->wanted / job->grain, 1), &level);
    double step = ldexp(job->grain, level);
    if (length < 1.5 * step) return (planes){0};
    double first = ceil(lower / step + LEAST_END) * step - lower;
    double count = ceil((length - first) / step - LEAST_END);
    return (planes){axis, (uint32_t)WT_MAX(count, 0), first / length, step / length};
}

static void count_range(void *context, size_t begin, size_t end) {
    const chopping *job = context;
    for (wt_bvh_sliver *s = job->tree->slivers.items + begin; s < job->tree->slivers.items + end;
         s++)
        s->added = planes_of(job, s).count;
}

// Sets the finest grain that adds at most `budget` pieces, and returns how many that adds.
static uint32_t fit_grain(chopping *job, uint32_t budget) {
    const wt_bvh_tree *tree = job->tree;
    double length = 0;
    for (size_t i = 0; i < tree->slivers.count; i++)
        length += wt_vec3_largest(wt_box_size(tree->pieces[tree->slivers.items[i].item].box));
    job->grain = (float)(length / budget / (tree->wanted_pieces > budget ? 2 : 16));
    job->grain = WT_MAX(job->grain, FLT_MIN);
    for (;;) {
        wt_parallel_for(tree->slivers.count, GRAIN, count_range, job);
        uint64_t added = 0;
        for (size_t i = 0; i < tree->slivers.count; i++) added += tree->slivers.items[i].added;
        if (added <= budget) return (uint32_t)added;
        job->grain *= WT_CLAMP((float)added / (float)budget, 1.05f, 2);
    }
}

// The part of an item from one mark of WT_LEAF_MARKS to another. Its box reaches a little farther,
// for the rounding of the traversal's own measure.
static wt_bvh_piece cut_piece(const wt_bvh_tree *tree, wt_bvh_piece whole, int axis, uint32_t from,
                              uint32_t to) {
    double lower = whole.box.lower.at[axis], upper = whole.box.upper.at[axis];
    double mark = (upper - lower) / WT_LEAF_MARKS;
    double margin = mark / 16 + 0x1p-23 * WT_MAX(fabs(lower), fabs(upper));
    whole.box.lower.at[axis] = (float)WT_MAX(lower + from * mark - margin, lower);
    whole.box.upper.at[axis] = (float)WT_MIN(lower + to * mark + margin, upper);
    uint32_t span = (axis + 1u) << WT_LEAF_AXIS_SHIFT | from << WT_LEAF_FROM_SHIFT |
                    (to - 1) << WT_LEAF_TO_SHIFT;
    return (wt_bvh_piece){wt_bvh_clip(tree, whole.item, whole.box), whole.item, span >> 1, true};
}

static void cut_range(void *context, size_t begin, size_t end) {
    const chopping *job = context;
    wt_bvh_tree *tree = job->tree;
    for (const wt_bvh_sliver *s = tree->slivers.items + begin; s < tree->slivers.items + end; s++) {
        planes at = planes_of(job, s);
        wt_bvh_piece whole = tree->pieces[s->item];
        uint32_t from = 0;
        for (uint32_t i = 0; i < at.count; i++) {
            uint32_t to = (uint32_t)((at.first + i * at.step) * WT_LEAF_MARKS + 0.5);
            tree->pieces[s->first + i] = cut_piece(tree, whole, at.axis, from, to);
            from = to;
        }
        if (at.count) tree->pieces[s->item] = cut_piece(tree, whole, at.axis, from, WT_LEAF_MARKS);
    }
}

bool wt_bvh_chop(wt_bvh_tree *tree, uint32_t budget) {
    tree->piece_count = tree->item_count;
    if (!tree->slivers.count) return true;
    chopping job = {.tree = tree};
    size_t count = (size_t)tree->item_count + (budget ? fit_grain(&job, budget) : 0);
    wt_bvh_piece *pieces = realloc(tree->pieces, count * sizeof *pieces);
    if (!pieces) return false;
    tree->pieces = pieces;
    double crowds = 0;
    for (wt_bvh_sliver *s = tree->slivers.items; s < tree->slivers.items + tree->slivers.count;
         s++) {
        s->first = tree->piece_count;
        tree->piece_count += s->added;
        crowds += s->crowd / (1.0 + s->added);
    }
    tree->crowd = (float)(crowds / (double)tree->slivers.count);
    if (budget) wt_parallel_for(tree->slivers.count, 64, cut_range, &job);
    return true;
}
