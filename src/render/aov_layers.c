#include "render/aov_layers.h"

#include "base/bulk.h"
#include "base/error.h"
#include "render/read.h"

_Static_assert(WT_MATTE_IDS + 1 == 2 * WT_MATTE_PLANES,
               "a matte's planes hold its ids and a total");

uint32_t wt_layers_mode(const wt_render_settings *s) {
    const uint32_t parts = 1u << WT_AOV_DIFFUSE | 1u << WT_AOV_SPECULAR | 1u << WT_AOV_EMISSION;
    return (s->aovs & 1u << WT_AOV_ALPHA ? WT_MODE_COVER : 0) |
           (s->transparent || s->shadow_catcher ? WT_MODE_COVER | WT_MODE_TRANSPARENT : 0) |
           (s->shadow_catcher ? WT_MODE_CATCHER : 0) | (s->aovs & parts ? WT_MODE_PARTS : 0) |
           (s->aovs & 1u << WT_AOV_CRYPTOMATTE ? WT_MODE_MATTES : 0);
}

static bool has_plane(uint32_t mode, uint32_t plane) {
    return mode & (plane == WT_PLANE_COVER   ? WT_MODE_COVER
                   : plane < WT_PLANE_MATTES ? WT_MODE_PARTS
                                             : WT_MODE_MATTES);
}

uint32_t wt_layers_planes_before(uint32_t mode, uint32_t plane) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < plane; i++) count += has_plane(mode, i);
    return count;
}

void wt_layers_fill_root(const wt_renderer *r, wt_gpu_root *root) {
    uint64_t bytes = (uint64_t)r->settings.width * r->settings.height * sizeof(wt_gpu_film_pixel);
    uint32_t mode = r->plan.layers;
    for (uint32_t i = 0; i < WT_PLANE_COUNT; i++)
        root->planes[i] = has_plane(mode, i)
                              ? r->film.address + (1 + wt_layers_planes_before(mode, i)) * bytes
                              : 0;
    root->ground_height =
        mode & WT_MODE_CATCHER ? (float)(r->settings.ground_height - r->world.origin[1]) : 0;
}

typedef struct unpacking {
    uint32_t plane; // among the matte's
    wt_matte *mattes;
    uint32_t *samples; // each pixel's total, which the first plane opens with
} unpacking;

static void unpack(void *context, const void *records, size_t first, size_t count) {
    const unpacking *u = context;
    const wt_uvec2 *pair = records;
    for (size_t pixel = first; pixel < first + count; pixel++)
        for (uint32_t i = 2 * u->plane; i < 2 * u->plane + 2; i++, pair++) {
            if (i == 0) {
                u->samples[pixel] = pair->y;
                continue;
            }
            uint32_t samples = u->samples[pixel];
            u->mattes[pixel].ids[i - 1] = pair->x;
            u->mattes[pixel].shares[i - 1] = samples ? (float)((double)pair->y / samples) : 0;
        }
}

wt_status wt_renderer_read_mattes(wt_renderer *r, wt_aov ids, wt_matte *mattes, wt_error *error) {
    if (ids != WT_AOV_INSTANCE && ids != WT_AOV_MATERIAL)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "output %d has no mattes", (int)ids);
    uint32_t first = WT_PLANE_MATTES + (ids == WT_AOV_MATERIAL ? WT_MATTE_PLANES : 0);
    wt_buffer_span spans[WT_MATTE_PLANES];
    for (uint32_t i = 0; i < WT_MATTE_PLANES; i++)
        WT_TRY(wt_read_find_plane(r, first + i, &spans[i], error));
    unpacking u = {0, mattes, wt_allocate(spans->count, sizeof *u.samples)};
    if (!u.samples) return wt_fail_memory(error);
    wt_bulk_page_in(mattes, spans->count * sizeof *mattes);
    wt_status status = WT_OK;
    for (; status == WT_OK && u.plane < WT_MATTE_PLANES; u.plane++)
        status = wt_buffer_visit(spans[u.plane], unpack, &u, error);
    free(u.samples);
    return status;
}
