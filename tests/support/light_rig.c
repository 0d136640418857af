#include "support/light_rig.h"

#include "gpu/upload.h"
#include "interop/root.h"

#include <string.h>

enum { GRID = 14, CELLS = GRID * GRID * GRID };

int light_rig_create(void **state) {
    light_rig *rig = *state = calloc(1, sizeof *rig);
    if (!rig) return -1;
    rig->features = ~0u;
    rig->random = 1;
    return wt_scene_create(&rig->scene, &test_error) == WT_OK ? 0 : -1;
}

int light_rig_destroy(void **state) {
    light_rig *rig = *state;
    wt_light_set_release(&rig->set);
    wt_placements_release(&rig->placements);
    wt_scene_destroy(rig->scene);
    wt_emitters_release(&rig->emitters);
    free(rig);
    return 0;
}

void light_rig_update(light_rig *rig, wt_switch light_tree) {
    wt_placements_release(&rig->placements);
    wt_emitters_release(&rig->emitters);
    assert_ok(wt_placements_begin(&rig->placements, rig->scene, &test_error));
    assert_ok(wt_placements_finish(&rig->placements, rig->scene, false, &test_error));
    assert_true(wt_emitters_follow(&rig->emitters, &rig->placements, false));
    assert_ok(wt_emitters_list(&rig->emitters, &rig->placements, &test_error));
    wt_light_update update = {.scene = rig->scene,
                              .placements = &rig->placements,
                              .emitters = &rig->emitters,
                              .light_tree = light_tree};
    wt_upload_order(test_device());
    assert_ok(wt_light_set_update(&rig->set, test_device(), &update, &test_error));
}

void light_rig_ask(light_rig *rig, light_probe *probes, uint32_t count, bool draw) {
    const double *o = rig->placements.origin;
    wt_vec3 origin = wt_vec3_make((float)o[0], (float)o[1], (float)o[2]);
    wt_buffer buffer = test_buffer(probes, count * sizeof *probes);
    light_probe *mapped = buffer.mapped;
    for (light_probe *p = mapped; p < mapped + count; p++) {
        p->position = wt_vec3_sub(rig->position, origin);
        p->normal = rig->normal;
        if (p->light != WT_NONE) p->target = wt_vec3_sub(p->target, origin);
    }
    wt_gpu_root root = {.lights = rig->set.gpu};
    light_probe_push push = {buffer.address, count, draw};
    test_run(&(test_launch){.shader = "light_probe",
                            .root = &root,
                            .root_bytes = sizeof root,
                            .push = &push,
                            .push_bytes = sizeof push,
                            .constants = {[WT_CONSTANT_LIGHT_FEATURES] = rig->features},
                            .groups = (uint32_t)wt_divide_up(count, LIGHT_PROBE_GROUP)});
    memcpy(probes, mapped, count * sizeof *probes);
    for (light_probe *p = probes; p < probes + count; p++)
        if (p->light != WT_NONE) p->target = wt_vec3_add(p->target, origin);
    wt_buffer_release(&buffer);
}

light_probe *light_rig_draw(light_rig *rig, uint32_t count) {
    light_probe *probes = wt_allocate_zeroed(count, sizeof *probes);
    for (uint32_t i = 0; i < count; i++)
        for (int k = 0; k < 3; k++) {
            // The first eight are the corners of the cube of random numbers.
            double u = i < 8 ? (i >> k & 1) * (1 - 0x1p-24) : test_random(&rig->random);
            probes[i].u.at[k] = (float)(floor(u * 0x1p24) * 0x1p-24);
        }
    light_rig_ask(rig, probes, count, true);
    uint32_t disagreements = 0;
    for (const light_probe *p = probes; p < probes + count; p++) {
        assert_true(p->pdf >= 0 && isfinite(p->pdf));
        if (p->pdf == 0) continue;
        assert_near(wt_vec3_length(p->direction), 1, 1e-3);
        assert_true(isfinite(wt_vec3_length(p->radiance) + wt_vec3_length(p->target)));
        disagreements += !p->delta && !(fabsf(p->hit_pdf - p->pdf) <= 0.01f * p->pdf + 1e-4f);
    }
    // Rounding may put a sample on the other side of a rim.
    assert_true(disagreements <= 4 + count / 500);
    return probes;
}

light_estimate light_rig_irradiance(light_rig *rig, uint32_t count) {
    light_probe *probes = light_rig_draw(rig, count + 8);
    double sum = 0, squares = 0;
    for (const light_probe *p = probes + 8; p < probes + 8 + count; p++) {
        if (p->pdf == 0) continue;
        double value = p->radiance.y * fmax(wt_vec3_dot(p->direction, rig->normal), 0) / p->pdf;
        sum += value;
        squares += value * value;
    }
    free(probes);
    return (light_estimate){sum / count, squares / count - sum * sum / count / count};
}

static int cell_of(wt_box box, wt_vec3 point) {
    int cell = 0;
    for (int i = 0; i < 3; i++)
        cell = cell * GRID + (int)WT_CLAMP((point.at[i] - box.lower.at[i]) /
                                               (box.upper.at[i] - box.lower.at[i]) * GRID,
                                           0, GRID - 1);
    return cell;
}

double light_rig_chi_square(light_rig *rig, light_probe *points, uint32_t count, double fault) {
    light_rig_ask(rig, points, count, false);
    wt_box box = wt_box_empty();
    for (uint32_t i = 0; i < count; i++) box = wt_box_grow(box, points[i].target);
    // Uneven, so that a flat light does not lie between two cells.
    float margin = 0.01f * wt_vec3_largest(wt_box_size(box));
    box.lower = wt_vec3_sub(box.lower, wt_vec3_make(margin, margin, margin));
    box.upper = wt_vec3_add(box.upper, wt_vec3_make(2 * margin, 2 * margin, 2 * margin));

    struct {
        double excess, variance;
    } cells[CELLS + 1] = {0};
    uint32_t draws = count / 2;
    for (const light_probe *p = points; p < points + count; p++) {
        assert_true(p->hit_pdf >= 0 && isfinite(p->hit_pdf));
        int cell = cell_of(box, p->target);
        double expected =
            (double)draws * p->hit_pdf * p->pdf * (cell < CELLS / 2 ? 1 + fault : 1 - fault);
        cells[cell].excess -= expected;
        cells[cell].variance += expected + expected * expected;
    }
    light_probe *drawn = light_rig_draw(rig, draws);
    for (const light_probe *p = drawn; p < drawn + draws; p++)
        if (p->pdf > 0 && !p->delta && (p->light == WT_NONE) == (points->light == WT_NONE))
            cells[cell_of(box, p->target)].excess++;
    free(drawn);

    // Cells that expect little are pooled in the last.
    double sum = 0, freedom = 0;
    for (int i = 0; i <= CELLS; i++) {
        if (i < CELLS && cells[i].variance < 30) {
            cells[CELLS].excess += cells[i].excess;
            cells[CELLS].variance += cells[i].variance;
            continue;
        }
        sum += cells[i].excess * cells[i].excess / fmax(cells[i].variance, 30);
        freedom++;
    }
    double spread = 2 / (9 * freedom); // Wilson and Hilferty 1931
    return (cbrt(sum / freedom) - 1 + spread) / sqrt(spread);
}

wt_vec3 light_rig_direction(light_rig *rig) {
    double z = 2 * test_random(&rig->random) - 1, angle = 2 * WT_PI * test_random(&rig->random);
    return wt_vec3_make((float)(sqrt(1 - z * z) * cos(angle)),
                        (float)(sqrt(1 - z * z) * sin(angle)), (float)z);
}
