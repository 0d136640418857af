// Reading the film and the other outputs back to the host.
#include "render/read.h"

#include "base/bulk.h"
#include "base/error.h"
#include "render/noise.h"

#include <stdatomic.h>

enum { LAST_EXACT_ID = 1 << 24 };

// Which of a record's four words make an output.
typedef struct source {
    uint32_t kind; // WT_FIRST_*, or one of the two below
    uint32_t first, channels;
} source;

enum { FILM = 100, PLANE }; // the plane's number is added

static const source sources[WT_AOV_COUNT] = {
    [WT_AOV_COLOR] = {FILM, 0, 3},
    [WT_AOV_DEPTH] = {WT_FIRST_NORMAL, 3, 1},
    [WT_AOV_NORMAL] = {WT_FIRST_NORMAL, 0, 3},
    [WT_AOV_DISTANCE] = {WT_FIRST_GEOMETRIC_NORMAL, 3, 1},
    [WT_AOV_POSITION] = {WT_FIRST_POSITION, 0, 3},
    [WT_AOV_GEOMETRIC_NORMAL] = {WT_FIRST_GEOMETRIC_NORMAL, 0, 3},
    [WT_AOV_ALBEDO] = {WT_FIRST_ALBEDO, 0, 3},
    [WT_AOV_ROUGHNESS] = {WT_FIRST_SURFACE, 2, 1},
    [WT_AOV_METALLIC] = {WT_FIRST_SURFACE, 3, 1},
    [WT_AOV_UV] = {WT_FIRST_SURFACE, 0, 2},
    [WT_AOV_INSTANCE] = {WT_FIRST_IDENTITY, 0, 1},
    [WT_AOV_MATERIAL] = {WT_FIRST_IDENTITY, 1, 1},
    [WT_AOV_ALPHA] = {PLANE + WT_PLANE_COVER, 0, 1},
    [WT_AOV_DIFFUSE] = {PLANE + WT_PLANE_DIFFUSE, 0, 3},
    [WT_AOV_SPECULAR] = {PLANE + WT_PLANE_SPECULAR, 0, 3},
    [WT_AOV_EMISSION] = {PLANE + WT_PLANE_EMISSION, 0, 3},
};

uint32_t wt_aov_channels(wt_aov aov) {
    if ((unsigned)aov >= WT_AOV_COUNT) return 0;
    return !wt_noise_has_output(aov) ? sources[aov].channels : aov == WT_AOV_SAMPLES ? 1 : 3;
}

// The bits of the outputs that come from a ray through each pixel's centre.
static uint32_t central_outputs(void) {
    uint32_t aovs = 1u << WT_AOV_MOTION;
    for (wt_aov aov = 0; aov < WT_AOV_COUNT; aov++)
        if (sources[aov].channels && sources[aov].kind < FILM) aovs |= 1u << aov;
    return aovs;
}

bool wt_read_needs_samples(uint32_t aovs) {
    return aovs & ~(central_outputs() | 1u << WT_AOV_COLOR);
}

uint32_t wt_read_roles(const wt_render_settings *settings) {
    return (settings->aovs & central_outputs() ? 1u << WT_ROLE_FIRST_HIT : 0) |
           (settings->guides ? 1u << WT_ROLE_GUIDES : 0);
}

static size_t pixel_count(const wt_renderer *r) {
    return (size_t)r->settings.width * r->settings.height;
}

wt_status wt_trace_first_hits(wt_renderer *r, const wt_gpu_root *root, const wt_tiles *tiles,
                              uint32_t kind, wt_error *error) {
    WT_TRY(wt_program_compile(&r->program, 1u << WT_ROLE_FIRST_HIT, r->device, &r->plan, &r->world,
                              error));
    wt_recorder recorder = {
        .commands = r->commands, .plan = &r->plan, .program = &r->program, .queues = &r->queues};
    for (uint32_t tile = 0; tile < wt_tiles_count(tiles); tile++) {
        wt_gpu_batch batch = wt_tiles_batch(tiles, tile, 1);
        batch.step = kind;
        WT_TRY(wt_commands_begin(r->commands, error));
        wt_commands_bind(r->commands, r->world.materials.bindings, root, sizeof *root);
        wt_commands_push(r->commands, &batch, sizeof batch);
        wt_schedule_launch(&recorder, WT_ROLE_FIRST_HIT, batch.slot_count);
        WT_TRY(wt_commands_run(r->commands, error));
    }
    return WT_OK;
}

// At the finished size, whatever the render scale.
static wt_status find_first_hits(wt_renderer *r, uint32_t kind, wt_buffer_span *span,
                                 wt_error *error) {
    WT_TRY(wt_renderer_require_commit(r, error));
    wt_gpu_root root = r->root;
    wt_uvec2 traced = root.size, size = root.size = r->picture.size;
    *span = (wt_buffer_span){&r->first_hits, 0, (size_t)size.x * size.y, sizeof(wt_vec4)};
    if (!r->first_hits.handle)
        WT_TRY(wt_buffer_create(r->device, span->count * span->item_bytes, WT_MEMORY_DEVICE,
                                "the further outputs", &r->first_hits, error));
    root.film = r->first_hits.address;
    wt_tiles tiles = r->tiles;
    if (traced.x != size.x || traced.y != size.y) {
        double across = (double)traced.x / size.x, down = (double)traced.y / size.y;
        root.camera.pixel_size *= (float)down;
        root.camera.right = wt_vec3_scale(root.camera.right, (float)(across / down));
        tiles = wt_tiles_make(size.x, size.y, wt_plan_slots(&r->plan), 0);
    }
    wt_status status = wt_trace_first_hits(r, &root, &tiles, kind, error);
    r->committed = status == WT_OK;
    return status;
}

wt_status wt_read_first_hits(wt_renderer *r, uint32_t kind, void **records, wt_error *error) {
    *records = NULL;
    wt_buffer_span span;
    WT_TRY(find_first_hits(r, kind, &span, error));
    if (!(*records = wt_allocate(span.count, span.item_bytes))) return wt_fail_memory(error);
    return wt_buffer_download(span.buffer, *records, span.count * span.item_bytes, error);
}

wt_status wt_read_find_plane(wt_renderer *r, uint32_t plane, wt_buffer_span *span,
                             wt_error *error) {
    WT_TRY(wt_renderer_require_commit(r, error));
    WT_TRY(wt_team_settle(r, error));
    if (!r->root.planes[plane])
        return wt_fail(
            error, WT_ERROR_INVALID_ARGUMENT,
            "the output was not asked for: name it in the option `aov`, or the settings' `aovs`");
    *span = (wt_buffer_span){&r->film, r->root.planes[plane] - r->film.address, pixel_count(r),
                             sizeof(wt_vec4)};
    return WT_OK;
}

static wt_status find_records(wt_renderer *r, uint32_t kind, wt_buffer_span *span, wt_uvec2 *size,
                              wt_error *error) {
    *size = r->root.size;
    if (kind >= PLANE) return wt_read_find_plane(r, kind - PLANE, span, error);
    *size = r->picture.size;
    if (kind != FILM) return find_first_hits(r, kind, span, error);
    wt_picture_view view;
    WT_TRY(wt_picture_finish(r, &view, error));
    *size = view.size;
    *span = (wt_buffer_span){view.buffer, 0, (size_t)size->x * size->y, sizeof(wt_vec4)};
    return WT_OK;
}

typedef struct selection {
    source from;
    const double *origin;
    float *to;
    atomic_bool inexact; // an id was too large for a float
} selection;

static float select_word(selection *s, const void *records, size_t pixel, size_t word) {
    if (s->from.kind == WT_FIRST_IDENTITY) {
        const wt_gpu_identity *identity = (const wt_gpu_identity *)records + pixel;
        uint32_t id = word ? identity->material : identity->instance;
        if (id >= LAST_EXACT_ID) s->inexact = true;
        return (float)id;
    }
    const float *record = (const float *)records + 4 * pixel;
    if (s->from.kind == PLANE + WT_PLANE_COVER)
        return WT_COVER_ALPHA(record[0], record[1], record[2]);
    if (s->from.kind != WT_FIRST_POSITION) return record[word];
    return (float)(record[word] + record[3] * s->origin[word]);
}

static void select_channels(void *context, const void *records, size_t first, size_t count) {
    selection *s = context;
    source from = s->from;
    float *to = s->to + first * from.channels;
    if (from.channels == 3 && from.kind != WT_FIRST_POSITION) {
        wt_readback_unpack(records, count, to);
        return;
    }
    for (size_t i = 0; i < count; i++)
        for (size_t c = 0; c < from.channels; c++)
            *to++ = select_word(s, records, i, from.first + c);
}

wt_status wt_renderer_read(wt_renderer *r, wt_aov aov, wt_image *image, wt_error *error) {
    *image = (wt_image){0};
    WT_TRY(wt_renderer_require_commit(r, error));
    if ((unsigned)aov >= WT_AOV_COUNT)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "output %d is unknown", (int)aov);
    WT_TRY(wt_team_settle(r, error));
    if (wt_noise_has_output(aov)) return wt_noise_read(r, aov, image, error);
    if (aov == WT_AOV_COLOR && wt_readback_suits(r)) return wt_readback_read(r, image, error);
    source from = sources[aov];
    if (!from.channels)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "output %d is read by its own call",
                       (int)aov);
    wt_buffer_span span;
    wt_uvec2 size;
    WT_TRY(find_records(r, from.kind, &span, &size, error));
    WT_TRY(wt_image_allocate(image, size.x, size.y, from.channels, WT_PIXEL_F32, error));
    wt_bulk_page_in(image->pixels, wt_image_bytes(image));
    selection s = {from, r->world.origin, image->pixels, false};
    wt_status status = wt_buffer_visit(span, select_channels, &s, error);
    if (status == WT_OK && s.inexact)
        status =
            wt_fail(error, WT_ERROR_LIMIT, "a float cannot hold ids from %d up", LAST_EXACT_ID);
    if (status != WT_OK) wt_image_release(image);
    return status;
}
