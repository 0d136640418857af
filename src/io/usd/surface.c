// Tying a prim that has a surface to its geometry, its materials and its colours.
#include "io/usd/stage.h"

static bool is_material_subset(wt_usd *usd, const wt_usd_prim *prim) {
    wt_usd_reader *reader = &usd->reader;
    if (!wt_usd_is(prim, "GeomSubset")) return false;
    wt_usd_check_binding(usd, prim);
    if (wt_usd_says(reader, prim, "elementType", "face") &&
        wt_usd_says(reader, prim, "familyName", "materialBind"))
        return true;
    if (reader->module->targets(reader, prim, "material:binding").count)
        wt_usd_ignore(usd,
                      "%s: the material of a subset that is not faces of the materialBind family",
                      prim->path);
    return false;
}

// Takes over the arrays of `wanted` if it is new.
static wt_status find_geometry(wt_usd *usd, wt_usd_geometry *wanted, uint32_t *index,
                               wt_error *error) {
    // A skeleton may differ from one instance to the next.
    const wt_usd_prim *identity = wanted->skinned ? wanted->prim : wanted->prim->source;
    size_t size = wanted->subset_count * sizeof(wt_usd_layout);
    char *key = malloc(sizeof identity + size);
    if (!key || !wt_array_reserve(&usd->geometries, usd->geometries.count + 1)) {
        free(key);
        return wt_fail_memory(error);
    }
    memcpy(key, &identity, sizeof identity);
    memcpy(key + sizeof identity, wanted->layouts, size);
    wt_status status = wt_name_table_add(
        &usd->geometry_keys, (wt_text){key, key + sizeof identity + size}, index, error);
    free(key);
    if (status != WT_OK || *index < usd->geometries.count) return status;
    if (wt_usd_is_subdivided(&usd->reader, wanted->prim))
        usd->cage_corners += wt_usd_get(&usd->reader, wanted->prim, "faceVertexIndices").count;
    if (usd->reader.module->applies(&usd->reader, wanted->prim, "LightAPI"))
        wt_usd_ignore(usd, "%s: MeshLightAPI; only its material emits", wanted->prim->path);
    usd->geometries.items[usd->geometries.count++] = *wanted;
    *wanted = (wt_usd_geometry){0};
    return WT_OK;
}

static wt_status bind(wt_usd *usd, wt_usd_node *node, wt_usd_prims children,
                      wt_usd_geometry *wanted, wt_error *error) {
    for (size_t i = 0; i < children.count; i++)
        if (is_material_subset(usd, children.items[i]))
            wanted->subsets[wanted->subset_count++] = children.items[i];
    wanted->subsets[wanted->subset_count++] = NULL;
    if (!(node->bindings = wt_allocate_zeroed(wanted->subset_count, sizeof(wt_usd_binding))))
        return wt_fail_memory(error);
    bool double_sided = wt_usd_number(&usd->reader, node->prim, "doubleSided", 0) != 0;
    for (uint32_t i = 0; i < wanted->subset_count; i++) {
        wt_usd_look *look = &node->bindings[i].look;
        WT_TRY(wt_usd_bind(usd, wanted->subsets[i] ? wanted->subsets[i] : node->prim,
                           &look->material, error));
        look->double_sided = double_sided;
        wanted->layouts[i] = usd->materials.items[look->material].layout;
    }
    WT_TRY(find_geometry(usd, wanted, &node->geometry, error));
    node->kind = WT_USD_SURFACE;
    return WT_OK;
}

wt_status wt_usd_add_surface(wt_usd *usd, wt_usd_node *node, wt_error *error) {
    wt_usd_reader *reader = &usd->reader;
    bool is_mesh = wt_usd_is(node->prim, "Mesh");
    wt_usd_prims children = {0};
    if (is_mesh) children = reader->module->children(reader, node->prim);
    wt_usd_geometry wanted = {.prim = node->prim,
                              .skinned = !wt_usd_is(node->prim, "Sphere") &&
                                         reader->module->bind_skin(reader, node->prim),
                              .subsets = wt_allocate(children.count + 1, sizeof(wt_usd_prim *)),
                              .layouts = wt_allocate(children.count + 1, sizeof(wt_usd_layout))};
    wt_status status = wanted.subsets && wanted.layouts ? bind(usd, node, children, &wanted, error)
                                                        : wt_fail_memory(error);
    free(wanted.subsets);
    free(wanted.layouts);
    return status;
}

// Leaves `out` if the element does not exist.
static void copy_element(wt_usd_value value, size_t element, float *out, uint32_t width) {
    if (value.indices)
        element = element < value.index_count ? (size_t)value.indices[element] : SIZE_MAX;
    if (element >= value.count) return;
    value.floats += element * value.width;
    wt_usd_copy_floats(value, out, width);
}

static wt_status spread_out(wt_usd_value value, const float *otherwise, uint32_t width,
                            wt_usd_spread *spread, wt_error *error) {
    spread->count = value.indices ? value.index_count : value.count;
    if (!(spread->values = wt_allocate(spread->count, sizeof *spread->values)))
        return wt_fail_memory(error);
    for (size_t i = 0; i < spread->count; i++) {
        memcpy(spread->values[i], otherwise, width * sizeof(float));
        copy_element(value, i, spread->values[i], width);
    }
    return WT_OK;
}

// The nearest primvar wins: the prim's own, a constant one above it, or an instancer's.
static wt_status read_tint(wt_usd *usd, const wt_usd_node *node, wt_usd_binding *binding, int which,
                           wt_error *error) {
    const wt_usd_material *material = &usd->materials.items[binding->look.material];
    uint32_t name = material->layout.tints[which], width = which ? 1 : 3;
    float *tint = binding->look.tint + 3 * which;
    wt_usd_spread *spread = &binding->spreads[which];
    free(spread->values);
    *spread = (wt_usd_spread){0};
    if (name == WT_USD_NONE) return WT_OK;
    memcpy(tint, material->values[WT_USD_DIFFUSE + which], width * sizeof(float));
    for (uint32_t at = (uint32_t)(node - usd->nodes.items); at != WT_USD_NONE;) {
        const wt_usd_node *holder = &usd->nodes.items[at];
        wt_usd_value value = wt_usd_get(&usd->reader, holder->prim, usd->names.list.items[name]);
        spread->instancer = at;
        at = holder->parent;
        if (!value.floats || !value.count) continue;
        if (wt_usd_is_constant(value) || (holder == node && wt_usd_is(node->prim, "Sphere"))) {
            copy_element(value, 0, tint, width);
            break;
        }
        if (holder->kind == WT_USD_INSTANCER) return spread_out(value, tint, width, spread, error);
        if (holder != node) continue;
        for (uint32_t i = 0; i < width; i++) tint[i] = 1; // the mesh has it
        binding->look.blends |= which;
        break;
    }
    return WT_OK;
}

wt_status wt_usd_read_surface(wt_usd *usd, wt_usd_node *node, wt_error *error) {
    bool is_sphere = wt_usd_is(node->prim, "Sphere");
    node->radius = is_sphere ? wt_usd_number(&usd->reader, node->prim, "radius", 1) : 1;
    for (uint32_t i = 0; i < usd->geometries.items[node->geometry].subset_count; i++) {
        node->bindings[i].look.blends = false;
        for (int which = 0; which < 2; which++)
            WT_TRY(read_tint(usd, node, &node->bindings[i], which, error));
    }
    return WT_OK;
}
