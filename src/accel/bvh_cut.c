// Bins pieces by their centres, and also by slabs of space (Stich, Friedrich and Dietrich 2009).
#include "accel/bvh_cut.h"

#include "base/parallel.h"

#include <pthread.h>

// These were tuned with bench/tree.c.
enum { MOST_BINS = 32, MOST_SLABS = 8 };
enum { LONE_SPARES = 4 };     // a lone piece with fewer is too small to be worth the memory
enum { PIECES_A_SPARE = 4 };  // a group with fewer spare places keeps them for its children
#define LEAST_OVERLAP 0.3f    // of the group's area, before a spatial cut is sought
#define SPATIAL_PENALTY 1.05f // on its cost
#define LONE_COST 0.87f       // of its area, below which a lone piece is cut

typedef struct bins {
    wt_bounds bounds[3][MOST_BINS];
    uint32_t entries[3][MOST_BINS], exits[3][MOST_BINS]; // of the pieces that start and end there
} bins;

typedef struct survey {
    const wt_bvh_tree *tree;
    const wt_group *group;
    bool spatial;
    int bin_count;
    wt_binning binning;
    pthread_mutex_t mutex;
    bins bins;
} survey;

static void clear_bins(bins *b, int count) {
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < count; i++) {
            b->bounds[axis][i] = wt_bounds_empty();
            b->entries[axis][i] = b->exits[axis][i] = 0;
        }
}

static void add_to_bin(bins *b, int axis, int bin, wt_bounds bounds) {
    b->bounds[axis][bin] = wt_bounds_join(b->bounds[axis][bin], bounds);
}

// Adds to each bin from `first` to `last` an estimate of the item's part in it.
static void add_slices(const survey *job, const wt_lanes corners[4], wt_bounds bounds, int axis,
                       int first, int last, bins *b) {
    static const int edges[5][2] = {{0, 1}, {1, 2}, {0, 2}, {2, 3}, {3, 0}};
    wt_bounds slices[MOST_BINS];
    for (int i = first; i <= last; i++) slices[i] = wt_bounds_empty();
    float places[4];
    int homes[4];
    for (int i = 0; i < 4; i++) {
        places[i] = (corners[i][axis] - job->binning.start[axis]) * job->binning.scale[axis];
        homes[i] = (int)WT_CLAMP(places[i], (float)first, (float)last);
        slices[homes[i]] = wt_bounds_grow(slices[homes[i]], corners[i]);
    }
    for (int e = 0; e < 5; e++) {
        int from = edges[e][0], to = edges[e][1];
        if (homes[from] == homes[to]) continue;
        wt_lanes slope = (corners[to] - corners[from]) / (places[to] - places[from]);
        for (int i = WT_MIN(homes[from], homes[to]); i < WT_MAX(homes[from], homes[to]); i++) {
            wt_lanes point = corners[from] + slope * ((float)(i + 1) - places[from]);
            slices[i] = wt_bounds_grow(slices[i], point);
            slices[i + 1] = wt_bounds_grow(slices[i + 1], point);
        }
    }
    for (int i = first; i <= last; i++) add_to_bin(b, axis, i, wt_bounds_meet(slices[i], bounds));
}

static void bin_in_space(const survey *job, const wt_bvh_piece *piece, bins *b) {
    wt_bounds bounds = wt_bounds_load(&piece->box);
    wt_int_lanes first = wt_binning_find(&job->binning, bounds.lower);
    wt_int_lanes last = wt_binning_find(&job->binning, bounds.upper);
    wt_lanes corners[4] = {0};
    if (piece->final) {
        first = last = wt_binning_find(&job->binning, (bounds.lower + bounds.upper) * 0.5f);
    } else if (first[0] != last[0] || first[1] != last[1] || first[2] != last[2]) {
        wt_vec3 p[4];
        wt_bvh_item_corners(job->tree, &job->tree->items[piece->item], p);
        for (int i = 0; i < 4; i++) corners[i] = (wt_lanes){p[i].x, p[i].y, p[i].z, 0};
    }
    for (int axis = 0; axis < 3; axis++) {
        b->entries[axis][first[axis]]++;
        b->exits[axis][last[axis]]++;
        if (first[axis] == last[axis])
            add_to_bin(b, axis, first[axis], bounds);
        else
            add_slices(job, corners, bounds, axis, first[axis], last[axis], b);
    }
}

static void fill_bins(const survey *job, size_t begin, size_t end, bins *b) {
    const wt_bvh_piece *pieces = job->group->pieces;
    if (job->spatial) {
        for (size_t i = begin; i < end; i++) bin_in_space(job, &pieces[i], b);
        return;
    }
    for (size_t i = begin; i < end; i++) {
        wt_bounds bounds = wt_bounds_load(&pieces[i].box);
        wt_int_lanes bin = wt_binning_find(&job->binning, bounds.lower + bounds.upper);
        for (int axis = 0; axis < 3; axis++) {
            add_to_bin(b, axis, bin[axis], bounds);
            b->entries[axis][bin[axis]]++;
        }
    }
}

// Sums and bounds are exact, so the order of the threads does not matter.
static void fill_shared_bins(void *context, size_t begin, size_t end) {
    survey *job = context;
    bins own;
    clear_bins(&own, job->bin_count);
    fill_bins(job, begin, end, &own);
    pthread_mutex_lock(&job->mutex);
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < job->bin_count; i++) {
            add_to_bin(&job->bins, axis, i, own.bounds[axis][i]);
            job->bins.entries[axis][i] += own.entries[axis][i];
            job->bins.exits[axis][i] += own.exits[axis][i];
        }
    pthread_mutex_unlock(&job->mutex);
}

// A cost is divided by the group's count, so that it cannot overflow.
static void sweep(const survey *job, int axis, uint32_t room, wt_cut *best) {
    const bins *b = &job->bins;
    const uint32_t *exits = job->spatial ? b->exits[axis] : b->entries[axis];
    wt_bounds uppers[MOST_BINS], lower = wt_bounds_empty();
    uppers[job->bin_count - 1] = b->bounds[axis][job->bin_count - 1];
    for (int i = job->bin_count - 2; i > 0; i--)
        uppers[i] = wt_bounds_join(uppers[i + 1], b->bounds[axis][i]);
    uint32_t count = job->group->count, below = 0, above = count;
    float share = (job->spatial ? SPATIAL_PENALTY : 1) / (float)count, least = best->cost;
    int chosen = 0;
    wt_bounds chosen_lower = lower;
    for (int i = 1; i < job->bin_count; i++) {
        lower = wt_bounds_join(lower, b->bounds[axis][i - 1]);
        below += b->entries[axis][i - 1];
        above -= exits[i - 1];
        float cost = wt_bounds_area(lower) * ((float)below * share) +
                     wt_bounds_area(uppers[i]) * ((float)above * share);
        if (!(cost < least) || !below || !above || below + above - count > room) continue;
        least = cost;
        chosen = i;
        chosen_lower = lower;
    }
    if (chosen == 0) return;
    *best =
        (wt_cut){.cost = least,
                 .axis = axis,
                 .spatial = job->spatial,
                 .position = job->binning.start[axis] + (float)chosen / job->binning.scale[axis],
                 .binning = job->binning,
                 .first_upper_bin = chosen,
                 .overlap = wt_bounds_meet(chosen_lower, uppers[chosen])};
}

static void try_cuts(const wt_bvh_tree *tree, const wt_group *group, bool spatial, uint32_t room,
                     wt_cut *best) {
    survey job;
    job.tree = tree;
    job.group = group;
    job.spatial = spatial;
    job.bin_count = (int)WT_MIN(4 + group->count / 4 * 2, spatial ? MOST_SLABS : MOST_BINS);
    wt_bounds range = spatial ? group->bounds : group->centers;
    job.binning = (wt_binning){range.lower, (float)job.bin_count / (range.upper - range.lower),
                               wt_lanes_all((float)job.bin_count - 1)};
    for (int axis = 0; axis < 4; axis++)
        if (axis == 3 || !(job.binning.scale[axis] < 1e30f)) job.binning.scale[axis] = 0;
    clear_bins(&job.bins, job.bin_count);
    if (group->count <= WT_CUT_GRAIN) {
        fill_bins(&job, 0, group->count, &job.bins);
    } else {
        job.mutex = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
        wt_parallel_for(group->count, WT_CUT_GRAIN, fill_shared_bins, &job);
    }
    for (int axis = 0; axis < 3; axis++)
        if (job.binning.scale[axis] > 0) sweep(&job, axis, room, best);
}

static bool sides_overlap(const wt_cut *cut, float area) {
    return isinf(cut->cost) || (!wt_bounds_is_empty(cut->overlap) &&
                                wt_bounds_area(cut->overlap) >= LEAST_OVERLAP * area);
}

wt_cut wt_cut_choose(const wt_bvh_tree *tree, const wt_group *group, uint32_t room) {
    wt_cut best = {.cost = INFINITY};
    if (group->count == 1 && room < LONE_SPARES) return best;
    float area = wt_bounds_area(group->bounds);
    if (group->count > 1) try_cuts(tree, group, false, 0, &best);
    if (room > group->count / PIECES_A_SPARE && sides_overlap(&best, area))
        try_cuts(tree, group, true, room, &best);
    if (group->count == 1 && !(best.cost < LONE_COST * area)) best.cost = INFINITY;
    return best;
}
