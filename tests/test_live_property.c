// After any edits in any order, the picture equals that of the same scene built afresh.
#include "base/memory.h"
#include "render/renderer.h"
#include "support/ledger.h"

#include <string.h>

// The first objects of each kind are never edited. They keep every feature in use, so that all the
// scenes share their kernels.
enum {
    FIXED_IMAGES = 1,
    FIXED_MESHES = 3,
    FIXED_MATERIALS = 5,
    FIXED_INSTANCES = 6,
    FIXED_LIGHTS = 5
};
enum { SIZE = 40, SAMPLES = 12, MOST_ADDED = 12, SEEDS = 6, ROUNDS = 30 };

typedef struct game {
    ledger book;
    wt_renderer *renderer;
    uint64_t random;
} game;

static uint32_t pick(game *g, uint32_t count) {
    return (uint32_t)(test_random(&g->random) * count);
}

static float between(game *g, float low, float high) {
    return low + (high - low) * (float)test_random(&g->random);
}

// The slot of a random object from position `first` on; LEDGER_NEW if there is none.
#define DEFINE_ANY(kind, plural)                                                                   \
    static uint32_t any_##kind(game *g, uint32_t first) {                                          \
        const wt_scene *scene = g->book.stage.scene;                                               \
        uint32_t count = wt_scene_count(scene).plural;                                             \
        if (count <= first) return LEDGER_NEW;                                                     \
        return wt_scene_##kind##_at(scene, first + pick(g, count - first)).index;                  \
    }
DEFINE_ANY(image, images)
DEFINE_ANY(mesh, meshes)
DEFINE_ANY(material, materials)
DEFINE_ANY(instance, instances)
DEFINE_ANY(light, lights)

static wt_transform random_pose(game *g, float size) {
    double from[3] = {between(g, -1.6f, 1.6f), between(g, -1.6f, 1.6f), between(g, -0.6f, 1.5f)};
    wt_transform t = wt_transform_look_at(
        from, (double[3]){between(g, -6, 6), between(g, -6, 6), pick(g, 4) ? -9 : 9});
    for (int i = 0; i < 9; i++) t.m[i / 3][i % 3] *= size;
    return t;
}

static ledger_recipe random_image(game *g) {
    return (ledger_recipe){pick(g, LEDGER_IMAGE_KINDS), pick(g, 2) ? 4 : 1 + pick(g, 40),
                           pick(g, 1000)};
}

static ledger_recipe random_mesh(game *g) {
    return (ledger_recipe){pick(g, LEDGER_MESH_KINDS), 1 + pick(g, 2), pick(g, 1000)};
}

static void change_texture(game *g, wt_texture *texture) {
    texture->image = pick(g, 3) ? g->book.image[any_image(g, 0)].id : (wt_image_id){0};
    texture->wrap_u = pick(g, 3);
    texture->filter = pick(g, 2);
    texture->transform[0][0] = between(g, 0.5f, 3);
}

static void change_material(game *g, wt_material_desc *m) {
    switch (pick(g, 11)) {
    case 0: m->base_color[pick(g, 3)] = between(g, 0, 1); break;
    case 1: m->metallic = between(g, 0, 1), m->roughness = between(g, 0.3f, 1); break;
    case 2: m->double_sided = !m->double_sided; break;
    case 3:
        m->alpha_mode = pick(g, 3), m->base_color[3] = pick(g, 2) ? 1 : between(g, 0.2f, 0.9f);
        break;
    case 4: m->emission[0] = pick(g, 3) ? between(g, 0.2f, 3) : 0; break;
    case 5: m->emission[0] *= between(g, 0.3f, 3), m->emission[0] = fminf(m->emission[0], 5); break;
    case 6: change_texture(g, &m->textures[WT_TEXTURE_EMISSIVE]); break;
    case 7: change_texture(g, &m->textures[WT_TEXTURE_METALLIC_ROUGHNESS]); break;
    case 8: m->lamp = !m->lamp; break;
    default: change_texture(g, &m->textures[WT_TEXTURE_BASE_COLOR]);
    }
}

static void change_instance(game *g, wt_instance_desc *desc) {
    uint32_t choice = pick(g, 6);
    if (choice < 2) desc->transform = random_pose(g, between(g, 0.3f, 0.7f));
    if (choice == 2 || choice == 3) desc->visible = !desc->visible;
    if (choice == 4) desc->material = g->book.material[any_material(g, 0)].id;
    if (choice == 5) desc->mesh = g->book.mesh[any_mesh(g, 0)].id;
}

static void change_light(game *g, wt_light_desc *desc) {
    uint32_t choice = pick(g, 6);
    if (choice == 0) desc->transform = random_pose(g, 0.3f);
    if (choice == 1) desc->visible = !desc->visible;
    if (choice == 2) desc->type = pick(g, WT_LIGHT_DISK + 1);
    if (choice == 3) desc->intensity = pick(g, 5) ? between(g, 0.5f, 3) : 0;
    if (choice == 4) desc->color[pick(g, 3)] = between(g, 0, 1);
    if (choice == 5)
        desc->inner_cone_radians = between(g, 0, 0.6f), desc->radius = between(g, 0.3f, 1);
}

static void put_material(game *g, uint32_t slot) {
    wt_material_desc desc = slot == LEDGER_NEW ? test_lambert(0.7f) : g->book.material[slot].value;
    for (uint32_t i = slot == LEDGER_NEW ? 5 : 1; i > 0; i--) change_material(g, &desc);
    ledger_put_material(&g->book, slot, desc);
}

static void put_instance(game *g, uint32_t slot) {
    wt_instance_desc desc = wt_instance_defaults();
    desc.mesh = g->book.mesh[any_mesh(g, 0)].id;
    desc.material = g->book.material[any_material(g, FIXED_MATERIALS - 1)].id;
    desc.transform = random_pose(g, 0.5f);
    desc.moves = !pick(g, 4);
    desc.visible = pick(g, 5);
    if (slot != LEDGER_NEW) change_instance(g, (desc = g->book.instance[slot].value, &desc));
    ledger_put_instance(&g->book, slot, desc);
}

static void put_light(game *g, uint32_t slot) {
    wt_light_desc desc = wt_light_defaults();
    desc.type = pick(g, WT_LIGHT_DISK + 1);
    desc.transform = random_pose(g, 0.3f);
    if (slot != LEDGER_NEW) change_light(g, (desc = g->book.light[slot].value, &desc));
    ledger_put_light(&g->book, slot, desc);
}

static void put_image(game *g, uint32_t slot) {
    ledger_put_image(&g->book, slot, random_image(g));
}

static void put_mesh(game *g, uint32_t slot) {
    ledger_recipe recipe = random_mesh(g);
    if (slot != LEDGER_NEW && pick(g, 2)) recipe = g->book.mesh[slot].value, recipe.seed++;
    ledger_put_mesh(&g->book, slot, recipe);
}

static void put_environment(game *g) {
    wt_environment_desc desc = wt_environment_defaults();
    desc.image = g->book.image[any_image(g, 0)].id;
    for (int i = 0; i < 3; i++) desc.color[i] = between(g, 0.2f, 1);
    desc.rotation = random_pose(g, 1);
    ledger_put_environment(&g->book, desc);
}

// Adds, removes or changes one object. What is in use is refused, and what is removed is stale.
#define DEFINE_EDIT(kind, plural, fixed)                                                           \
    static void edit_##kind(game *g) {                                                             \
        wt_scene *scene = g->book.stage.scene;                                                     \
        uint32_t slot = any_##kind(g, fixed), choice = pick(g, 6);                                 \
        bool room = wt_scene_count(scene).plural < (fixed) + MOST_ADDED;                           \
        if (choice > 0 || slot == LEDGER_NEW) {                                                    \
            put_##kind(g, choice == 1 && room ? LEDGER_NEW : slot);                                \
            return;                                                                                \
        }                                                                                          \
        wt_##kind##_id id = g->book.kind[slot].id;                                                 \
        if (wt_scene_remove_##kind(scene, id, &test_error) != WT_OK) {                             \
            assert_non_null(strstr(test_error.message, "uses it"));                                \
            return;                                                                                \
        }                                                                                          \
        g->book.kind[slot].id.generation = 0;                                                      \
        if (pick(g, 2)) put_##kind(g, LEDGER_NEW);                                                 \
        assert_null(wt_scene_get_##kind(scene, id));                                               \
    }
DEFINE_EDIT(image, images, FIXED_IMAGES)
DEFINE_EDIT(mesh, meshes, FIXED_MESHES)
DEFINE_EDIT(material, materials, FIXED_MATERIALS)
DEFINE_EDIT(instance, instances, FIXED_INSTANCES)
DEFINE_EDIT(light, lights, FIXED_LIGHTS)

static void move_camera(game *g) {
    test_look(&g->book.stage, XYZ(between(g, -1, 1), between(g, -1, 1), 5), XYZ(0, 0, 0), 48);
}

static void add_fixtures(ledger *book) {
    wt_image_id image =
        book->image[ledger_put_image(book, LEDGER_NEW, (ledger_recipe){LEDGER_CLEAR_BYTES, 8, 1})]
            .id;
    for (uint32_t kind = 0; kind < FIXED_MESHES; kind++)
        ledger_put_mesh(book, LEDGER_NEW, (ledger_recipe){kind, kind ? 2 : 8, kind});
    wt_material_desc materials[FIXED_MATERIALS] = {test_lambert(0.6f), test_lambert(0.5f),
                                                   test_lambert(0.5f), scenery_emitter(1),
                                                   test_lambert(0.8f)};
    materials[1].alpha_mode = WT_ALPHA_BLEND;
    materials[1].textures[WT_TEXTURE_BASE_COLOR].image = image;
    materials[2].metallic = 0.5f;
    materials[2].double_sided = false;
    materials[2].textures[WT_TEXTURE_METALLIC_ROUGHNESS].image = image;
    materials[3].textures[WT_TEXTURE_EMISSIVE].image = image;
    for (uint32_t i = 0; i < FIXED_MATERIALS; i++)
        ledger_put_material(book, LEDGER_NEW, materials[i]);
    for (uint32_t i = 0; i < FIXED_INSTANCES; i++) {
        wt_instance_desc desc = wt_instance_defaults();
        desc.mesh = book->mesh[i == 0 || i == 5 ? 0 : i == 2 ? 2 : 1].id;
        desc.material = book->material[i % FIXED_MATERIALS].id;
        desc.transform = i ? scenery_at(-3.0 + i, 2, 0, 0.2) : scenery_at(0, 0, -2, 3);
        desc.moves = i == 1; // which also rounds the origin, so that the light trees are alike
        ledger_put_instance(book, LEDGER_NEW, desc);
    }
    const wt_light_type types[FIXED_LIGHTS] = {
        WT_LIGHT_POINT, WT_LIGHT_DIRECTIONAL, WT_LIGHT_DIRECTIONAL, WT_LIGHT_SPHERE, WT_LIGHT_DISK};
    for (uint32_t i = 0; i < FIXED_LIGHTS; i++) {
        wt_light_desc light = scenery_light(types[i], 0.5f, XYZ(i - 2.0, -3, 2));
        light.angular_diameter_radians = 0.1f;
        light.radius = 0.3f;
        ledger_put_light(book, LEDGER_NEW, light);
    }
}

static game *begin(uint64_t seed, wt_traversal traversal, wt_edits edits) {
    game *g = calloc(1, sizeof *g);
    assert_non_null(g);
    g->random = seed;
    test_stage *stage = &g->book.stage;
    *stage = test_stage_begin(SIZE);
    stage->settings.traversal = traversal;
    stage->settings.edits = edits;
    stage->settings.schedule = WT_SCHEDULE_MEGAKERNEL;
    stage->settings.bounces = 2;
    stage->settings.merge_budget = seed % 2 ? 0 : 1000; // shared meshes are fixed, or merged
    add_fixtures(&g->book);
    for (int i = 0; i < 10; i++) {
        if (i < 3) put_image(g, LEDGER_NEW), put_mesh(g, LEDGER_NEW), put_light(g, LEDGER_NEW);
        if (i < 5) put_material(g, LEDGER_NEW);
        put_instance(g, LEDGER_NEW);
    }
    put_environment(g);
    move_camera(g);
    g->renderer = scenery_commit(stage);
    return g;
}

static void end(game *g) {
    wt_renderer_destroy(g->renderer);
    test_stage_end(&g->book.stage);
    free(g);
    test_check_validation();
}

static wt_render_stats commit(game *g) {
    const test_stage *s = &g->book.stage;
    assert_ok(wt_renderer_commit(g->renderer, s->scene, &s->camera, &s->settings, &test_error));
    return wt_renderer_stats(g->renderer);
}

// Merged and placed triangles round differently, which turns a path now and then.
static void check_against_fresh(game *g, uint64_t seed, int round) {
    test_stage fresh = ledger_rebuild(&g->book, true);
    wt_image expected = test_render(&fresh, SAMPLES);
    double agreement = scenery_agreement(&expected, scenery_continue(g->renderer, SAMPLES), 2e-3);
    if (agreement < 0.995)
        fail_msg("seed %d, round %d: %g of the pixels agree", (int)seed, round, agreement);
    wt_image_release(&expected);
    test_stage_end(&fresh);
}

// With other numbers the noise differs, so the means are compared.
static void check_against_bare(game *g) {
    test_stage bare = ledger_rebuild(&g->book, false);
    wt_image expected = test_render(&bare, 8 * SAMPLES),
             image = scenery_continue(g->renderer, 7 * SAMPLES);
    for (int channel = 0; channel < 3; channel++)
        assert_within(test_mean(&image, channel), test_mean(&expected, channel), 0.02);
    wt_image_release(&image);
    wt_image_release(&expected);
    test_stage_end(&bare);
}

static void play(uint64_t seed, wt_traversal traversal, wt_edits edits, int rounds) {
    static void (*const moves[])(game *) = {
        edit_image,    edit_mesh,     edit_material, edit_material, edit_material,   edit_instance,
        edit_instance, edit_instance, edit_light,    edit_light,    put_environment, move_camera};
    game *g = begin(seed, traversal, edits);
    int sparse = 0;
    for (int round = 0; round < rounds; round++) {
        for (uint32_t left = 1 + pick(g, 8); left > 0; left--) {
            moves[pick(g, WT_COUNT(moves))](g);
            if (!pick(g, 4)) commit(g); // with no render to follow
        }
        commit(g);
        sparse += g->renderer->world.sparse;
        check_against_fresh(g, seed, round);
    }
    assert_true(2 * sparse >= rounds);
    check_against_bare(g);
    end(g);
}

static void any_edits_give_the_fresh_picture(void **state) {
    wt_traversal traversal = scenery_traversal(state);
    const char *more = getenv("WT_TEST_SEEDS");
    long seeds = more ? strtol(more, NULL, 10) : traversal == WT_TRAVERSAL_COMPUTE ? SEEDS : 1;
    for (long seed = 1; seed <= seeds; seed++)
        play(100 * (uint64_t)traversal + (uint64_t)seed, traversal,
             seed % 3 ? WT_EDITS_LIVE : WT_EDITS_EXACT, ROUNDS);
}

static void material_and_light_edits_build_no_tree(void **state) {
    (void)state;
    game *g = begin(7, WT_TRAVERSAL_COMPUTE, WT_EDITS_LIVE);
    for (int round = 0; round < 300; round++) {
        put_material(g, any_material(g, FIXED_MATERIALS));
        uint32_t slot = any_light(g, FIXED_LIGHTS);
        wt_light_desc light = g->book.light[slot].value;
        light.intensity = between(g, 0, 3);
        if (!wt_light_has_area(&light))
            light.transform = random_pose(g, 1), light.visible = pick(g, 4);
        ledger_put_light(&g->book, slot, light);
        if (round % 7 == 0) put_image(g, any_image(g, FIXED_IMAGES)), put_environment(g);
        wt_render_stats stats = commit(g);
        assert_true(!stats.built_trees && !stats.baked_triangles && g->renderer->world.sparse);
        if (round % 50 == 49) check_against_fresh(g, 7, round);
    }
    end(g);
}

int main(void) {
    test_optimise_kernels();
    const struct CMUnitTest tests[] = {
        scenery_test_on_each_traversal(any_edits_give_the_fresh_picture),
        cmocka_unit_test(material_and_light_edits_build_no_tree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
