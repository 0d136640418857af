// Reading the film and the other outputs back to the host.
#include "render/read.h"

#include "base/error.h"
#include "base/parallel.h"
#include "render/noise.h"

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

static size_t pixel_count(const wt_renderer *r) {
    return (size_t)r->settings.width * r->settings.height;
}

static wt_status make_room(wt_renderer *r, wt_error *error) {
    if (r->first_hits.handle) return WT_OK;
    return wt_buffer_create(r->device, pixel_count(r) * sizeof(wt_vec4), WT_MEMORY_DEVICE,
                            "the further outputs", &r->first_hits, error);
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

static wt_status trace_first_hits(wt_renderer *r, uint32_t kind, wt_error *error) {
    WT_TRY(make_room(r, error));
    wt_gpu_root root = r->root;
    root.film = r->first_hits.address;
    return wt_trace_first_hits(r, &root, &r->tiles, kind, error);
}

static wt_status download(const wt_buffer *buffer, size_t bytes, void **records, wt_error *error) {
    *records = wt_allocate(bytes, 1);
    return *records ? wt_buffer_download(buffer, *records, bytes, error) : wt_fail_memory(error);
}

wt_status wt_read_first_hits(wt_renderer *r, uint32_t kind, void **records, wt_error *error) {
    *records = NULL;
    WT_TRY(wt_renderer_require_commit(r, error));
    wt_status traced = trace_first_hits(r, kind, error);
    r->committed = traced == WT_OK;
    WT_TRY(traced);
    return download(&r->first_hits, r->first_hits.bytes, records, error);
}

wt_status wt_read_plane(wt_renderer *r, uint32_t plane, void **records, wt_error *error) {
    *records = NULL;
    WT_TRY(wt_renderer_require_commit(r, error));
    WT_TRY(wt_team_settle(r, error));
    if (!r->root.planes[plane])
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the output was not asked for in the settings' `aovs`");
    WT_TRY(make_room(r, error));
    WT_TRY(wt_commands_begin(r->commands, error));
    wt_commands_copy(r->commands, &r->film, r->root.planes[plane] - r->film.address, &r->first_hits,
                     0, r->first_hits.bytes);
    WT_TRY(wt_commands_run(r->commands, error));
    return download(&r->first_hits, r->first_hits.bytes, records, error);
}

static wt_status read_records(wt_renderer *r, uint32_t kind, void **records, wt_uvec2 *size,
                              wt_error *error) {
    *size = r->root.size;
    if (kind == FILM) {
        wt_picture_view view;
        WT_TRY(wt_picture_finish(r, &view, error));
        *size = view.size;
        return download(view.buffer, sizeof(wt_vec4) * size->x * size->y, records, error);
    }
    return kind >= PLANE ? wt_read_plane(r, kind - PLANE, records, error)
                         : wt_read_first_hits(r, kind, records, error);
}

typedef struct selection {
    const void *records;
    source from;
    const double *origin;
    float *to;
} selection;

static float select_word(const selection *s, size_t pixel, size_t word) {
    if (s->from.kind == WT_FIRST_IDENTITY) {
        const wt_gpu_identity *identity = (const wt_gpu_identity *)s->records + pixel;
        return (float)(word ? identity->material : identity->instance);
    }
    const float *record = (const float *)s->records + 4 * pixel;
    if (s->from.kind == PLANE + WT_PLANE_COVER)
        return WT_COVER_ALPHA(record[0], record[1], record[2]);
    if (s->from.kind != WT_FIRST_POSITION) return record[word];
    return (float)(record[word] + record[3] * s->origin[word]);
}

static void select_channels(void *context, size_t begin, size_t end) {
    const selection s = *(const selection *)context;
    for (size_t i = begin; i < end; i++)
        for (size_t c = 0; c < s.from.channels; c++)
            s.to[i * s.from.channels + c] = select_word(&s, i, s.from.first + c);
}

static wt_status check_ids(const wt_image *ids, wt_error *error) {
    for (size_t i = 0; i < (size_t)ids->width * ids->height; i++)
        if (((const float *)ids->pixels)[i] >= LAST_EXACT_ID)
            return wt_fail(error, WT_ERROR_LIMIT, "a float cannot hold ids from %d up",
                           LAST_EXACT_ID);
    return WT_OK;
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
    void *records = NULL;
    wt_uvec2 size;
    wt_status status = read_records(r, from.kind, &records, &size, error);
    if (status == WT_OK)
        status = wt_image_allocate(image, size.x, size.y, from.channels, WT_PIXEL_F32, error);
    if (status == WT_OK)
        wt_parallel_for((size_t)size.x * size.y, 1 << 17, select_channels,
                        &(selection){records, from, r->world.origin, image->pixels});
    if (status == WT_OK && from.kind == WT_FIRST_IDENTITY) status = check_ids(image, error);
    if (status != WT_OK) wt_image_release(image);
    free(records);
    return status;
}
