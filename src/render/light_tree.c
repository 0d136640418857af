#include "render/light_tree.h"

#include "base/error.h"
#include "base/parallel.h"
#include "render/light_texture.h"

#include <stdatomic.h>
#include <string.h>

enum {
    AXES = 6, // of the position, then of the normal
    BINS = 16,
    PARALLEL_LIGHTS = 1024,
    FREE_LEVELS = 16, // below these, ranges are halved, which bounds the depth
};

// How much a difference in normals counts, against one in position of the cluster's own size.
static const double NORMAL_WEIGHT = 0.35;

typedef struct item {
    float at[AXES];    // the normal is zero for a light that shines all round
    float weight;      // peak intensity, or four times the mean if it shines all round
    wt_vec3 variances; // of its own points
    float cos_limit;   // no light leaves at a lower cosine to the normal
    uint32_t light;
} item;

// Weighted moments of some items.
typedef struct moments {
    double weight, sums[AXES];
} moments;

typedef struct range {
    item *items;
    size_t count;
    double weight, means[AXES], variances[AXES];
} range;

typedef struct builder {
    wt_light_list *list;
    wt_light_tree *tree;
    atomic_uint node_count;
    double total_weight;
} builder;

static wt_vec3 product(wt_vec3 a, wt_vec3 b) {
    return wt_vec3_make(a.x * b.x, a.y * b.y, a.z * b.z);
}

static item make_item(const wt_gpu_light *light, float power, uint32_t index) {
    item made = {.weight = power, .light = index};
    wt_vec3 center = light->position, normal = light->z, x = light->x, y = light->y;
    wt_vec3 squares = wt_vec3_add(product(x, x), product(y, y));
    bool all_round = light->flags & WT_EMITTER_TWO_SIDED;
    if (light->flags & WT_EMITTER_PARALLELOGRAM) {
        center = wt_vec3_add(center, wt_vec3_scale(wt_vec3_add(x, y), 0.5f));
        made.variances = wt_vec3_scale(squares, 1.0f / 12);
    } else if (light->flags & WT_LIGHTS_POLYGONS) {
        center = wt_vec3_add(center, wt_vec3_scale(wt_vec3_add(x, y), 1.0f / 3));
        made.variances = wt_vec3_scale(wt_vec3_sub(squares, product(x, y)), 1.0f / 18);
    } else if (light->flags & WT_LIGHTS_DISKS) {
        made.variances = wt_vec3_scale(squares, 0.25f);
    } else if (light->flags & WT_LIGHTS_SPHERES) {
        made.variances = wt_vec3_scale(wt_vec3_add(squares, product(normal, normal)), 1.0f / 3);
        all_round = true;
    } else if (light->cos_outer < 0) {
        all_round = true;
    } else {
        made.weight = fminf(wt_strength(light->emission), 1e38f);
        made.cos_limit = light->cos_outer;
    }
    if (all_round) made.cos_limit = -1;
    for (int i = 0; i < 3; i++) {
        made.at[i] = center.at[i];
        made.at[3 + i] = all_round ? 0 : normal.at[i];
    }
    return made;
}

static range make_range(item *items, size_t count) {
    range r = {.items = items, .count = count};
    double sums[AXES] = {0}, squares[AXES] = {0};
    for (const item *it = items; it < items + count; it++) {
        r.weight += it->weight;
        for (int a = 0; a < AXES; a++) {
            double offset = (double)it->at[a] - items->at[a];
            sums[a] += it->weight * offset;
            squares[a] += it->weight * offset * offset;
        }
    }
    for (int a = 0; a < AXES; a++) {
        double mean = sums[a] / r.weight;
        r.means[a] = items->at[a] + mean;
        r.variances[a] = WT_MAX(squares[a] / r.weight - mean * mean, 0);
    }
    return r;
}

static double position_variance(const range *r) {
    return r->variances[0] + r->variances[1] + r->variances[2];
}

// The more of it, the less variance is left within the group. Sums are about the range's mean.
static double separation(const moments *m, const double scales[AXES]) {
    double sum = 0;
    for (int a = 0; a < AXES; a++) sum += scales[a] * m->sums[a] * m->sums[a];
    return m->weight > 0 ? sum / m->weight : 0;
}

// Reorders the items about the plane that leaves the least variance, and returns how many come
// first. That may be none or all.
static size_t partition(const range *r) {
    double scales[AXES];
    int axis = 0;
    for (int a = 0; a < AXES; a++) {
        scales[a] = a < 3 ? 1 : NORMAL_WEIGHT * position_variance(r) + 1e-60;
        if (scales[a] * r->variances[a] > scales[axis] * r->variances[axis]) axis = a;
    }
    if (!(r->variances[axis] > 0)) return 0;
    double step = sqrt(r->variances[axis]) * 3.5 / BINS, start = r->means[axis] - step * BINS / 2;
    double per_step = 1 / step;
    moments bins[BINS] = {0};
    for (const item *it = r->items; it < r->items + r->count; it++) {
        moments *bin = &bins[(int)WT_CLAMP((it->at[axis] - start) * per_step, 0, BINS - 1)];
        bin->weight += it->weight;
        for (int a = 0; a < AXES; a++) bin->sums[a] += it->weight * (it->at[a] - r->means[a]);
    }
    moments low = {0};
    double best = 0, plane = r->means[axis];
    for (int b = 0; b < BINS - 1; b++) {
        low.weight += bins[b].weight;
        for (int a = 0; a < AXES; a++) low.sums[a] += bins[b].sums[a];
        // The sums of the two sides are opposite, so one side gives both terms.
        double rest = r->weight - low.weight;
        double gain = rest > 1e-9 * r->weight ? separation(&low, scales) * r->weight / rest : 0;
        if (gain > best) best = gain, plane = start + step * (b + 1);
    }
    size_t first = 0;
    for (size_t i = 0; i < r->count; i++) {
        item it = r->items[i];
        r->items[i] = r->items[first];
        r->items[first] = it;
        first += it.at[axis] < plane;
    }
    return first;
}

// Splits the loosest part until there are `most`, or only single lights.
static uint32_t split(range whole, uint32_t most, uint32_t level, range *parts) {
    uint32_t count = 1;
    for (parts[0] = whole; count < most; count++) {
        range *worst = NULL;
        double worst_cost = 0;
        for (range *r = parts; r < parts + count; r++) {
            double cost = level < FREE_LEVELS ? r->weight * position_variance(r) : 0;
            if (r->count > 1 &&
                (!worst || cost > worst_cost || (cost == worst_cost && r->count > worst->count)))
                worst = r, worst_cost = cost;
        }
        if (!worst) break;
        size_t first = level < FREE_LEVELS && whole.count > most ? partition(worst) : 0;
        if (first == 0 || first == worst->count) first = worst->count / 2;
        parts[count] = make_range(worst->items + first, worst->count - first);
        *worst = make_range(worst->items, first);
    }
    return count;
}

static wt_gpu_light_cluster make_cluster(const builder *b, const range *r) {
    wt_gpu_light_cluster c = {.spread = -INFINITY, .depth = -INFINITY};
    for (int i = 0; i < 3; i++) {
        c.center.at[i] = (float)r->means[i];
        c.axis.at[i] = roundf((float)r->means[3 + i] * WT_LIGHT_AXIS_STEPS) / WT_LIGHT_AXIS_STEPS;
    }
    double own[3] = {0};
    for (const item *it = r->items; it < r->items + r->count; it++) {
        wt_vec3 normal = wt_vec3_load(it->at + 3), in = wt_vec3_sub(c.center, wt_vec3_load(it->at));
        float spread = wt_vec3_length(wt_vec3_sub(normal, c.axis)) - it->cos_limit;
        float depth = wt_vec3_dot(normal, in);
        if (it->cos_limit > 0) depth += it->cos_limit * wt_vec3_length(in);
        c.spread = WT_MAX(c.spread, spread);
        c.depth = WT_MAX(c.depth, depth);
        for (int i = 0; i < 3; i++) own[i] += (double)it->weight * it->variances.at[i];
    }
    // An even spread over [-e, e] has the variance e^2 / 3.
    for (int i = 0; i < 3; i++)
        c.extent.at[i] = (float)fmin(sqrt(3 * (r->variances[i] + own[i] / r->weight)), 1e18);
    // Rounding must never cull.
    c.spread += 1e-5f;
    c.depth += 1e-6f * (wt_vec3_length(c.center) + wt_vec3_length(c.extent)) + 1e-20f;
    c.weight = (float)WT_MAX(r->weight / b->total_weight, 1e-20);
    return c;
}

// Rounds towards plus infinity.
static uint32_t to_bfloat(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (value > 0 ? bits + 0xffff : bits) >> 16;
}

static wt_gpu_light_child pack_cluster(wt_gpu_light_cluster c) {
    uint32_t axis = 0;
    for (int i = 0; i < 3; i++)
        axis |= ((uint32_t)lroundf(c.axis.at[i] * WT_LIGHT_AXIS_STEPS) & 1023) << 10 * i;
    return (wt_gpu_light_child){c.center,
                                c.link,
                                axis,
                                to_bfloat(c.extent.x) | to_bfloat(c.extent.y) << 16,
                                to_bfloat(c.extent.z) | to_bfloat(c.depth) << 16,
                                to_bfloat(c.weight) | to_bfloat(c.spread) << 16};
}

typedef struct node_job {
    builder *b;
    uint32_t node, level;
    range parts[WT_LIGHT_ROOTS];
} node_job;

static uint32_t build_node(builder *b, const range *whole, uint32_t node, uint32_t level);

static void build_children(void *context, size_t begin, size_t end) {
    const node_job *job = context;
    builder *b = job->b;
    for (size_t i = begin; i < end; i++) {
        const range *part = &job->parts[i];
        uint32_t place = 4 * job->node + (uint32_t)i;
        wt_gpu_light_cluster cluster = make_cluster(b, part);
        if (part->count == 1) {
            cluster.link = WT_LIGHT_LEAF | part->items->light;
            b->list->records[part->items->light].place = place;
        } else {
            cluster.link = atomic_fetch_add(&b->node_count, 1);
            b->tree->parents[cluster.link] = place;
            build_node(b, part, cluster.link, job->level + 1);
        }
        if (place < WT_LIGHT_ROOTS)
            b->tree->roots[place] = cluster;
        else
            b->tree->children[place] = pack_cluster(cluster);
    }
}

// Returns the number of children.
static uint32_t build_node(builder *b, const range *whole, uint32_t node, uint32_t level) {
    node_job job = {.b = b, .node = node, .level = level};
    uint32_t count = split(*whole, node ? 4 : WT_LIGHT_ROOTS, level, job.parts);
    wt_parallel_for(count, whole->count > PARALLEL_LIGHTS ? 1 : count, build_children, &job);
    return count;
}

wt_status wt_light_tree_build(wt_light_list *list, wt_light_tree *tree, wt_error *error) {
    // Every node has two children or more. Pages that no node reaches are never touched.
    size_t most_nodes = (size_t)list->drawn_count + 2, count = 0;
    *tree = (wt_light_tree){.children = wt_allocate_zeroed(4 * most_nodes, sizeof *tree->children),
                            .parents = wt_allocate_zeroed(most_nodes, sizeof *tree->parents)};
    item *items = wt_allocate(list->drawn_count, sizeof *items);
    if (!items || !tree->children || !tree->parents) {
        free(items);
        return wt_fail_memory(error);
    }
    for (uint32_t i = 0; i < list->count; i++)
        if (list->powers[i] > 0) items[count++] = make_item(&list->records[i], list->powers[i], i);
    builder b = {.list = list, .tree = tree, .node_count = 2};
    if (count) {
        range whole = make_range(items, count);
        b.total_weight = whole.weight;
        tree->root_count = build_node(&b, &whole, 0, 0);
    }
    tree->node_count = b.node_count;
    free(items);
    return WT_OK;
}

void wt_light_tree_loosen(wt_light_tree *tree, uint32_t place, wt_vec3 center,
                          wt_patches *changed) {
    *(place < WT_LIGHT_ROOTS ? &tree->roots[place].center : &tree->children[place].center) = center;
    for (; place >= WT_LIGHT_ROOTS; place = tree->parents[place / 4]) {
        wt_gpu_light_child *child = &tree->children[place];
        child->axis = 0;
        child->extent_z_depth &= 0xffff;
        child->weight_spread = (child->weight_spread & 0xffff) | to_bfloat(1) << 16;
        wt_patches_note(changed, (wt_item_range){place, place + 1});
    }
    wt_gpu_light_cluster *root = &tree->roots[place];
    root->axis = wt_vec3_make(0, 0, 0);
    root->depth = 0;
    root->spread = 1;
}

void wt_light_tree_release(wt_light_tree *tree) {
    free(tree->children);
    free(tree->parents);
    *tree = (wt_light_tree){0};
}
