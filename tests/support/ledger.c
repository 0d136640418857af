#include "support/ledger.h"

enum { MOST_SIDE = 9 };

static wt_image make_image(ledger_recipe r) {
    wt_image image;
    bool floats = r.kind == LEDGER_FLOATS;
    assert_ok(wt_image_allocate(&image, r.size, r.size, 4, floats ? WT_PIXEL_F32 : WT_PIXEL_U8,
                                &test_error));
    for (uint32_t i = 0; i < 4 * r.size * r.size; i++) {
        double value = i % 4 == 3 && r.kind != LEDGER_CLEAR_BYTES ? 1 : test_random(&r.seed);
        if (floats)
            ((float *)image.pixels)[i] = (float)value;
        else
            ((uint8_t *)image.pixels)[i] = (uint8_t)(255 * value);
    }
    return image;
}

typedef struct sheet {
    wt_vec3 points[MOST_SIDE * MOST_SIDE];
    wt_vec2 uvs[MOST_SIDE * MOST_SIDE];
    wt_vec4 colors[MOST_SIDE * MOST_SIDE];
    uint32_t indices[6 * MOST_SIDE * MOST_SIDE];
} sheet;

// A crumpled square of `size` cells a side.
static wt_mesh_desc make_mesh(ledger_recipe r, sheet *s) {
    if (r.kind == LEDGER_SPHERE) return (wt_mesh_desc){.shape = WT_SHAPE_SPHERE};
    uint32_t side = r.size + 1, count = 0;
    assert_true(side <= MOST_SIDE);
    for (uint32_t i = 0; i < side * side; i++) {
        uint32_t row = i / side, column = i % side;
        float u = (float)column / (float)r.size, v = (float)row / (float)r.size;
        s->points[i] = XYZ(2 * u - 1, 2 * v - 1, 0.3 * test_random(&r.seed));
        s->uvs[i] = (wt_vec2){u, v};
        s->colors[i] = (wt_vec4){1, (float)test_random(&r.seed), 1, (float)test_random(&r.seed)};
        const uint32_t cell[6] = {i, i + 1, i + side + 1, i, i + side + 1, i + side};
        for (int k = 0; k < 6 && row < r.size && column < r.size; k++)
            s->indices[count++] = cell[k];
    }
    return (wt_mesh_desc){.vertex_count = side * side,
                          .triangle_count = count / 3,
                          .positions = s->points->at,
                          .indices = s->indices,
                          .uvs = {&s->uvs->x},
                          .colors = r.kind == LEDGER_PAINTED_SHEET ? &s->colors->x : NULL};
}

#define PUT(kind, made)                                                                            \
    wt_##kind##_id id = slot == LEDGER_NEW ? (wt_##kind##_id){0} : book->kind[slot].id;            \
    assert_ok(slot == LEDGER_NEW ? wt_scene_add_##kind(book->stage.scene, made, &id, &test_error)  \
                                 : wt_scene_set_##kind(book->stage.scene, id, made, &test_error)); \
    assert_true(id.index < LEDGER_SLOTS);                                                          \
    book->kind[id.index].id = id;                                                                  \
    book->kind[id.index].value = value;                                                            \
    return id.index

uint32_t ledger_put_image(ledger *book, uint32_t slot, ledger_recipe value) {
    wt_image image = make_image(value);
    PUT(image, &image);
}

uint32_t ledger_put_mesh(ledger *book, uint32_t slot, ledger_recipe value) {
    sheet arrays;
    wt_mesh_desc desc = make_mesh(value, &arrays);
    PUT(mesh, &desc);
}

uint32_t ledger_put_material(ledger *book, uint32_t slot, wt_material_desc value) {
    PUT(material, &value);
}

uint32_t ledger_put_instance(ledger *book, uint32_t slot, wt_instance_desc value) {
    PUT(instance, &value);
}

uint32_t ledger_put_light(ledger *book, uint32_t slot, wt_light_desc value) {
    PUT(light, &value);
}

void ledger_put_environment(ledger *book, wt_environment_desc value) {
    assert_ok(wt_scene_set_environment(book->stage.scene, &value, &test_error));
    book->environment = value;
}

// The ids of the new scene, by the old one's slots.
typedef struct translation {
    wt_image_id images[LEDGER_SLOTS];
    wt_mesh_id meshes[LEDGER_SLOTS];
    wt_material_id materials[LEDGER_SLOTS];
} translation;

static void translate_image(const translation *t, wt_image_id *id) {
    if (id->generation) *id = t->images[id->index];
}

// Backwards, so that no index is the same by chance.
static void rebuild_parts(const ledger *book, wt_scene *scene, translation *t) {
    for (uint32_t i = LEDGER_SLOTS; i-- > 0;) {
        sheet arrays;
        if (book->image[i].id.generation) {
            wt_image image = make_image(book->image[i].value);
            assert_ok(wt_scene_add_image(scene, &image, &t->images[i], &test_error));
        }
        if (!book->mesh[i].id.generation) continue;
        wt_mesh_desc mesh = make_mesh(book->mesh[i].value, &arrays);
        assert_ok(wt_scene_add_mesh(scene, &mesh, &t->meshes[i], &test_error));
    }
    for (uint32_t i = LEDGER_SLOTS; i-- > 0;) {
        if (!book->material[i].id.generation) continue;
        wt_material_desc desc = book->material[i].value;
        for (int slot = 0; slot < WT_TEXTURE_SLOT_COUNT; slot++)
            translate_image(t, &desc.textures[slot].image);
        assert_ok(wt_scene_add_material(scene, &desc, &t->materials[i], &test_error));
    }
}

test_stage ledger_rebuild(const ledger *book, bool numbered) {
    test_stage stage = book->stage;
    stage.settings.edits = WT_EDITS_EXACT;
    assert_ok(wt_scene_create(&stage.scene, &test_error));
    translation t = {0};
    rebuild_parts(book, stage.scene, &t);
    for (uint32_t i = 0; i < LEDGER_SLOTS; i++) {
        bool there = book->instance[i].id.generation;
        wt_instance_desc desc = book->instance[there ? i : 0].value;
        desc.mesh = t.meshes[desc.mesh.index];
        desc.material = t.materials[desc.material.index];
        desc.visible &= there;
        if (numbered || desc.visible)
            assert_ok(wt_scene_add_instance(stage.scene, &desc, NULL, &test_error));
        if (book->light[i].id.generation && book->light[i].value.visible)
            assert_ok(wt_scene_add_light(stage.scene, &book->light[i].value, NULL, &test_error));
    }
    wt_environment_desc environment = book->environment;
    translate_image(&t, &environment.image);
    assert_ok(wt_scene_set_environment(stage.scene, &environment, &test_error));
    return stage;
}
