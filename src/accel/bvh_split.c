// Builds the binary tree from the top down.
//
// A group of pieces owns a range of places in two arrays, and each cut moves it to the other array.
// The spare places are the splits that it may still make, and go mostly to large pieces. Node
// indices follow from the places, so they do not depend on the threads.
#include "accel/bvh_cut.h"

#include "base/bulk.h"
#include "base/parallel.h"

// Groups of at most TASK_PIECES are finished by one thread. Below LAST_CUT_DEPTH, which only odd
// scenes reach, groups are simply halved; that bounds the time and the recursion.
enum { TASK_PIECES = 2048, LAST_CUT_DEPTH = 160 };

typedef struct task {
    wt_group group;
    uint32_t begin, end; // its places
    uint32_t parent, side, depth;
} task;

// What one thread sends to one side of a cut.
typedef struct portion {
    wt_bounds bounds, centers;
    uint32_t count, first;
    float need; // its claim on the spare places
} portion;

typedef struct builder {
    wt_bvh_tree *tree;
    wt_bvh_piece *arrays[2];
    WT_ARRAY(task) large, small;
    task *halves; // two for each large task
} builder;

typedef struct division {
    const wt_bvh_tree *tree;
    const task *task;
    wt_cut cut;
    wt_bvh_piece *target;
    portion (*portions)[2]; // for each WT_CUT_GRAIN pieces
} division;

enum { LOWER, UPPER, BOTH };

static portion empty_portion(void) {
    return (portion){.bounds = wt_bounds_empty(), .centers = wt_bounds_empty()};
}

// Roughly the area to the power of 3/4, by scaling its exponent.
static float claim(float area) {
    uint32_t bits;
    memcpy(&bits, &area, sizeof bits);
    bits = bits / 4 * 3 + (127u << 21);
    memcpy(&area, &bits, sizeof area);
    return area;
}

static inline void add_piece(portion *p, const wt_bvh_piece *piece) {
    wt_bounds bounds = wt_bounds_load(&piece->box);
    p->bounds = wt_bounds_join(p->bounds, bounds);
    p->centers = wt_bounds_grow(p->centers, bounds.lower + bounds.upper);
    p->need += piece->final ? 0 : claim(wt_bounds_area(bounds));
    p->count++;
}

// For a piece that crosses a spatial cut. Its item may still lie on one side only.
static int split_piece(const division *job, const wt_bvh_piece *piece, wt_bvh_piece parts[2]) {
    const wt_cut *cut = &job->cut;
    parts[LOWER] = parts[UPPER] = *piece;
    parts[LOWER].box.upper.at[cut->axis] = parts[UPPER].box.lower.at[cut->axis] = cut->position;
    for (int s = 0; s < 2; s++) {
        parts[s].box = wt_bvh_clip(job->tree, piece->item, parts[s].box);
        if (wt_bounds_is_empty(wt_bounds_load(&parts[s].box))) return !s;
    }
    return BOTH;
}

static inline int choose_side(const division *job, size_t index, wt_bvh_piece parts[2]) {
    const wt_cut *cut = &job->cut;
    const wt_bvh_piece *piece = &job->task->group.pieces[index];
    if (isinf(cut->cost)) return index >= job->task->group.count / 2;
    float lower = piece->box.lower.at[cut->axis], upper = piece->box.upper.at[cut->axis];
    if (!cut->spatial) {
        float place =
            (lower + upper - cut->binning.start[cut->axis]) * cut->binning.scale[cut->axis];
        return place >= (float)cut->first_upper_bin;
    }
    if (!piece->final && lower < cut->position && cut->position < upper)
        return split_piece(job, piece, parts);
    return lower + upper >= 2 * cut->position;
}

// Sums up both sides, and with `write` fills the lower side from the front of the task's places
// and the upper side from the back.
static inline void divide_range(const division *job, size_t begin, size_t end, bool write) {
    portion *result = job->portions[begin / WT_CUT_GRAIN];
    portion sides[2] = {empty_portion(), empty_portion()};
    size_t origins[2] = {job->task->begin + result[0].first, job->task->end - 1 - result[1].first};
    size_t places = job->task->end - job->task->begin;
    for (size_t i = begin; i < end; i++) {
        wt_bvh_piece parts[2] = {0};
        int side = choose_side(job, i, parts);
        for (int s = side & 1; s <= (side != LOWER); s++) {
            const wt_bvh_piece *piece = side == BOTH ? &parts[s] : &job->task->group.pieces[i];
            size_t count = sides[s].count;
            if (write && count < places) job->target[origins[s] + (s ? -count : count)] = *piece;
            add_piece(&sides[s], piece);
        }
    }
    memcpy(result, sides, sizeof sides);
}

static void count_range(void *context, size_t begin, size_t end) {
    divide_range(context, begin, end, false);
}

static void write_range(void *context, size_t begin, size_t end) {
    divide_range(context, begin, end, true);
}

// False if the cut, whose counts are only estimates, leaves a side empty or needs too many places.
static bool divide(division *job, portion sides[2]) {
    uint32_t count = job->task->group.count;
    size_t ranges = wt_divide_up(count, WT_CUT_GRAIN);
    if (ranges == 1) {
        job->portions[0][0].first = job->portions[0][1].first = 0;
        write_range(job, 0, count);
    } else {
        wt_parallel_for(count, WT_CUT_GRAIN, count_range, job);
    }
    for (int s = 0; s < 2; s++) {
        sides[s] = empty_portion();
        for (size_t r = 0; r < ranges; r++) {
            portion *p = &job->portions[r][s];
            p->first = sides[s].count;
            sides[s].bounds = wt_bounds_join(sides[s].bounds, p->bounds);
            sides[s].centers = wt_bounds_join(sides[s].centers, p->centers);
            sides[s].count += p->count;
            sides[s].need += p->need;
        }
    }
    if (!sides[0].count || !sides[1].count ||
        sides[0].count + sides[1].count > job->task->end - job->task->begin)
        return false;
    if (ranges > 1) wt_parallel_for(count, WT_CUT_GRAIN, write_range, job);
    return true;
}

static void attach(wt_bvh_tree *tree, const task *t, uint32_t index) {
    tree->binary[index].parent = t->parent;
    *(t->parent == WT_NONE ? &tree->root : &tree->binary[t->parent].children[t->side]) = index;
}

// Makes the task's node. Returns false if that is a leaf, and otherwise fills `halves`.
static bool make_node(const builder *b, const task *t, portion (*portions)[2], task halves[2]) {
    wt_bvh_tree *tree = b->tree;
    uint32_t room = t->end - t->begin - t->group.count;
    division job = {tree, t, {.cost = INFINITY}, b->arrays[~t->depth & 1], portions};
    if (t->depth < LAST_CUT_DEPTH && (t->group.count > 2 || room > 0))
        job.cut = wt_cut_choose(tree, &t->group, room);
    portion sides[2];
    bool divided = !isinf(job.cut.cost) && divide(&job, sides);
    if (!divided && t->group.count == 1) {
        const wt_bvh_piece *piece = t->group.pieces;
        wt_box box = wt_bvh_pad(tree, piece);
        tree->binary[2 * t->begin] =
            (wt_binary_node){box, {piece->item, (uint32_t)piece->span << 1}, WT_NONE, 1};
        attach(tree, t, 2 * t->begin);
        return false;
    }
    if (!divided && job.cut.spatial) {
        job.cut = wt_cut_choose(tree, &t->group, 0);
        divided = divide(&job, sides);
    }
    if (!divided) {
        job.cut.cost = INFINITY;
        divide(&job, sides);
    }

    room = t->end - t->begin - sides[0].count - sides[1].count;
    double need = (double)sides[0].need + sides[1].need;
    uint32_t middle = t->begin + sides[0].count +
                      (need > 0 ? (uint32_t)(room * (sides[0].need / need) + 0.5) : 0);
    uint32_t index = 2 * middle - 1;
    attach(tree, t, index);
    for (uint32_t s = 0; s < 2; s++) {
        const wt_bvh_piece *pieces = job.target + (s ? t->end - sides[1].count : t->begin);
        halves[s] = (task){{pieces, sides[s].count, sides[s].bounds, sides[s].centers},
                           s ? middle : t->begin,
                           s ? t->end : middle,
                           index,
                           s,
                           t->depth + 1};
    }
    return true;
}

static void build_subtree(const builder *b, const task *t) {
    portion portions[1][2];
    task halves[2];
    if (!make_node(b, t, portions, halves)) return;
    for (int s = 0; s < 2; s++) build_subtree(b, &halves[s]);
    wt_binary_fit(b->tree->binary, halves[0].parent);
}

static void finish_small(void *context, size_t begin, size_t end) {
    const builder *b = context;
    for (size_t i = begin; i < end; i++) build_subtree(b, &b->small.items[i]);
}

static wt_status halve_large(void *context, size_t index, wt_error *error) {
    (void)error;
    const builder *b = context;
    const task *t = &b->large.items[index];
    portion(*portions)[2] =
        wt_allocate_zeroed(wt_divide_up(t->group.count, WT_CUT_GRAIN), sizeof *portions);
    if (!portions) return WT_ERROR_OUT_OF_MEMORY;
    make_node(b, t, portions, &b->halves[2 * index]);
    free(portions);
    return WT_OK;
}

static bool add_task(builder *b, task t) {
    return wt_array_push(t.group.count > TASK_PIECES ? &b->large : &b->small, t);
}

// Those nodes that no small task made still have a count of 0.
static void fit_top(wt_binary_node *nodes, uint32_t index) {
    if (nodes[index].leaf_count > 0) return;
    for (int s = 0; s < 2; s++) fit_top(nodes, nodes[index].children[s]);
    wt_binary_fit(nodes, index);
}

typedef struct census {
    const wt_bvh_tree *tree;
    pthread_mutex_t lock;
    wt_group group;
    uint32_t splittable;
} census;

static void take_census(void *context, size_t begin, size_t end) {
    census *all = context;
    portion part = empty_portion();
    uint32_t splittable = 0;
    for (size_t i = begin; i < end; i++) {
        add_piece(&part, &all->tree->pieces[i]);
        splittable += !all->tree->pieces[i].final;
    }
    pthread_mutex_lock(&all->lock);
    all->group.bounds = wt_bounds_join(all->group.bounds, part.bounds);
    all->group.centers = wt_bounds_join(all->group.centers, part.centers);
    all->splittable += splittable;
    pthread_mutex_unlock(&all->lock);
}

static bool build(builder *b, wt_group group, uint32_t places) {
    wt_bvh_tree *tree = b->tree;
    bool working = add_task(b, (task){.group = group, .end = places, .parent = WT_NONE});
    while (working && b->large.count > 0) {
        size_t count = b->large.count;
        b->halves = wt_allocate(2 * count, sizeof *b->halves);
        working = b->halves && wt_parallel_tasks(count, halve_large, b, NULL) == WT_OK;
        b->large.count = 0;
        for (size_t i = 0; working && i < 2 * count; i++) working = add_task(b, b->halves[i]);
        free(b->halves);
    }
    if (!working) return false;
    wt_parallel_for(b->small.count, 1, finish_small, b);
    fit_top(tree->binary, tree->root);
    tree->leaf_count = tree->binary[tree->root].leaf_count;
    return true;
}

bool wt_bvh_split(wt_bvh_tree *tree) {
    census all = {tree,
                  PTHREAD_MUTEX_INITIALIZER,
                  {NULL, tree->piece_count, wt_bounds_empty(), wt_bounds_empty()},
                  0};
    wt_parallel_for(tree->piece_count, WT_CUT_GRAIN, take_census, &all);
    uint32_t places = tree->piece_count + (uint32_t)(tree->effort * (float)all.splittable);
    wt_bvh_piece *pieces = realloc(tree->pieces, places * sizeof *pieces);
    if (!pieces) return false;
    all.group.pieces = tree->pieces = pieces;
    tree->binary_count = 2 * places - 1;
    tree->binary = wt_allocate_zeroed(tree->binary_count, sizeof *tree->binary);
    if (tree->binary) wt_bulk_page_in(tree->binary, tree->binary_count * sizeof *tree->binary);
    builder b = {.tree = tree, .arrays = {pieces, wt_allocate_paged(places, sizeof *pieces)}};
    bool built = tree->binary && b.arrays[1] && build(&b, all.group, places);
    free(b.arrays[1]);
    free(b.large.items);
    free(b.small.items);
    return built;
}
