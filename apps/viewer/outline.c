// Nothing recurses, so depth costs no stack.
#include "outline.h"

typedef struct twig {
    const char *label;
    size_t label_length;
    uint32_t kind, index;
    uint32_t parent, first, last, next;
    bool linked;
} twig;

typedef struct tree {
    twig *twigs;
    uint32_t count, capacity;
} tree;

// A twig shows only once it is linked, which is when it has an object beneath it.
static uint32_t add_twig(tree *t, uint32_t parent, uint32_t kind, uint32_t index, const char *label,
                         size_t length) {
    if (t->count == t->capacity) {
        t->capacity = 2 * t->capacity + 64;
        t->twigs = must(realloc(t->twigs, t->capacity * sizeof(twig)));
    }
    t->twigs[t->count] = (twig){label, length, kind, index, parent, NONE, NONE, NONE, false};
    return t->count++;
}

static uint32_t add_group(tree *t, uint32_t parent, const char *label) {
    return add_twig(t, parent, ROW_GROUP, 0, label, strlen(label));
}

static void add_object(tree *t, uint32_t parent, uint32_t kind, uint32_t index, const char *label) {
    uint32_t at = add_twig(t, parent, kind, index, label, strlen(label));
    for (; t->twigs[at].parent != NONE && !t->twigs[at].linked; at = t->twigs[at].parent) {
        twig *above = &t->twigs[t->twigs[at].parent];
        *(above->last == NONE ? &above->first : &t->twigs[above->last].next) = at;
        above->last = at;
        t->twigs[at].linked = true;
    }
}

// In USD a name is a whole path.
static const char *short_name(const char *name) {
    return *name == '/' ? file_name(name) : name;
}

static const char *material_of(const wt_scene *scene, uint32_t index) {
    const wt_instance_desc *instance = wt_scene_object(scene, WT_OBJECT_INSTANCE, index);
    return short_name(wt_scene_get_material(scene, instance->material)->name);
}

// Returns how many instances the nodes hold.
static uint32_t add_nodes(tree *t, uint32_t heading, wt_asset *asset) {
    uint32_t base = t->count, placed = 0;
    const wt_asset_node *node;
    for (uint32_t i = 0; (node = wt_asset_node_at(asset, i)); i++)
        add_group(t, node->parent == NONE ? heading : base + node->parent, node->name);
    for (uint32_t i = 0; (node = wt_asset_node_at(asset, i)); i++) {
        uint32_t first = node->first_instance;
        for (uint32_t k = first; k < first + node->instance_count; k++, placed++)
            add_object(t, base + i, WT_OBJECT_INSTANCE, k, material_of(wt_asset_scene(asset), k));
    }
    return placed;
}

// USD's instances come in the order of a walk, so a path can only continue the latest branch.
static uint32_t add_path(tree *t, uint32_t at, const char *path) {
    while (*path == '/') {
        size_t length = strcspn(++path, "/");
        uint32_t last = t->twigs[at].last;
        const twig *same = last == NONE ? NULL : &t->twigs[last];
        if (same && same->kind == ROW_GROUP && same->label_length == length &&
            memcmp(same->label, path, length) == 0)
            at = last;
        else
            at = add_twig(t, at, ROW_GROUP, 0, path, length);
        path += length;
    }
    return at;
}

static char *make_label(const twig *named, uint32_t kind, uint32_t index) {
    static const char *const nouns[] = {[WT_OBJECT_MATERIAL] = "Material",
                                        [WT_OBJECT_INSTANCE] = "Object",
                                        [WT_OBJECT_LIGHT] = "Light",
                                        [ROW_CAMERA] = "Camera"};
    if (named->label_length) return must(strndup(named->label, named->label_length));
    char label[32] = "Group";
    if (kind != ROW_GROUP) snprintf(label, sizeof label, "%s %u", nouns[kind], index);
    return must(strdup(label));
}

static void flatten(const tree *t, uint32_t heading, outline *o) {
    uint32_t at = heading, parent = NONE;
    for (;;) {
        const twig *own = &t->twigs[at], *shown = own;
        // A node that holds just one instance is that instance.
        if (at != heading && own->first != NONE && own->first == own->last &&
            t->twigs[own->first].kind == WT_OBJECT_INSTANCE)
            shown = &t->twigs[own->first];
        uint32_t made = o->row_count++, depth = parent == NONE ? 0 : o->rows[parent].depth + 1;
        o->rows[made] = (row){make_label(own, shown->kind, shown->index),
                              shown->kind,
                              shown->index,
                              depth,
                              parent,
                              made + 1,
                              .visible = true,
                              .open = depth == 0 || (own->next == NONE && made == parent + 1)};
        if (shown->kind != ROW_GROUP) o->rows_of[shown->kind][shown->index] = made;
        if (shown->first != NONE) {
            parent = made;
            at = shown->first;
            continue;
        }
        for (; at != heading && t->twigs[at].next == NONE; at = t->twigs[at].parent) {
            o->rows[parent].end = o->row_count;
            parent = o->rows[parent].parent;
        }
        if (at == heading) return;
        at = t->twigs[at].next;
    }
}

static void gather_names(outline *o, wt_asset *asset) {
    const wt_scene *scene = wt_asset_scene(asset);
    wt_scene_counts counts = wt_scene_count(scene);
    o->counts[WT_OBJECT_MATERIAL] = counts.materials;
    o->counts[WT_OBJECT_INSTANCE] = counts.instances;
    o->counts[WT_OBJECT_LIGHT] = counts.lights;
    o->counts[ROW_CAMERA] = counts.cameras;
    for (uint32_t kind = 0; kind < ROW_KINDS; kind++) {
        o->rows_of[kind] = allocate(uint32_t, o->counts[kind]);
        o->names[kind] = allocate(char *, o->counts[kind]);
        for (uint32_t i = 0; i < o->counts[kind]; i++) {
            const char *name = kind == ROW_CAMERA ? wt_asset_item(asset, WT_ASSET_CAMERA_NODES, i)
                                                  : wt_scene_object_name(scene, kind, i);
            if (kind == ROW_CAMERA && (!name || !*name))
                name = wt_scene_get_camera(scene, wt_scene_camera_at(scene, i))->name;
            o->names[kind][i] = must(strdup(name ? name : ""));
        }
    }
}

outline outline_make(wt_asset *asset) {
    static const struct {
        const char *label;
        uint32_t kind;
    } headings[] = {{"Cameras", ROW_CAMERA},
                    {"Lights", WT_OBJECT_LIGHT},
                    {"Objects", WT_OBJECT_INSTANCE},
                    {"Materials", WT_OBJECT_MATERIAL}};
    const wt_scene *scene = wt_asset_scene(asset);
    outline o = {0};
    gather_names(&o, asset);
    tree t = {0};
    for (size_t h = 0; h < COUNT(headings); h++) add_group(&t, NONE, headings[h].label);
    for (uint32_t h = 0; h < COUNT(headings); h++) {
        uint32_t kind = headings[h].kind;
        bool instances = kind == WT_OBJECT_INSTANCE;
        for (uint32_t i = instances ? add_nodes(&t, h, asset) : 0; i < o.counts[kind]; i++) {
            const char *name = o.names[kind][i];
            if (instances && *name == '/')
                add_object(&t, add_path(&t, h, name), kind, i, material_of(scene, i));
            else
                add_object(&t, h, kind, i, short_name(name));
        }
    }
    o.rows = allocate(row, t.count);
    for (uint32_t h = 0; h < COUNT(headings); h++)
        if (t.twigs[h].first != NONE) flatten(&t, h, &o);
    free(t.twigs);
    for (row *r = o.rows; r < o.rows + o.row_count; r++) {
        const void *desc = r->kind < ROW_CAMERA ? wt_scene_object(scene, r->kind, r->index) : NULL;
        if (desc && r->kind == WT_OBJECT_INSTANCE)
            r->visible = ((const wt_instance_desc *)desc)->visible;
        if (desc && r->kind == WT_OBJECT_LIGHT) r->visible = ((const wt_light_desc *)desc)->visible;
    }
    return o;
}

void outline_release(outline *o) {
    for (uint32_t i = 0; i < o->row_count; i++) free(o->rows[i].label);
    free(o->rows);
    for (uint32_t kind = 0; kind < ROW_KINDS; kind++) {
        for (uint32_t i = 0; i < o->counts[kind]; i++) free(o->names[kind][i]);
        free((void *)o->names[kind]);
        free(o->rows_of[kind]);
    }
    *o = (outline){0};
}

static int compare_named(const void *first, const void *second, void *names) {
    uint32_t a = *(const uint32_t *)first, b = *(const uint32_t *)second;
    int order = strcmp(((char **)names)[a], ((char **)names)[b]);
    return order ? order : (a > b) - (a < b);
}

uint32_t *outline_by_name(const outline *o, uint32_t kind) {
    uint32_t *order = allocate(uint32_t, o->counts[kind]);
    for (uint32_t i = 0; i < o->counts[kind]; i++) order[i] = i;
    qsort_r(order, o->counts[kind], sizeof *order, compare_named, (void *)o->names[kind]);
    return order;
}

// The first place whose name compares as at least `least`.
static uint32_t bound(const outline *o, uint32_t kind, const uint32_t *by_name, const char *name,
                      int least) {
    uint32_t low = 0, high = o->counts[kind];
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (strcmp(o->names[kind][by_name[middle]], name) < least)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t outline_find(const outline *o, uint32_t kind, const uint32_t *by_name, const char *name,
                      uint32_t *count) {
    uint32_t first = bound(o, kind, by_name, name, 0);
    *count = bound(o, kind, by_name, name, 1) - first;
    return first;
}
