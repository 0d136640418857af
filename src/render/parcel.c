#include "render/parcel.h"

#include "base/error.h"
#include "render/aov_layers.h"
#include "render/renderer.h"

static wt_gpu_parcel describe(const wt_renderer *r, bool listed) {
    bool signals = listed && wt_picture_needs_signals(&r->settings);
    uint64_t plane_bytes = (uint64_t)r->settings.width * r->settings.height * sizeof(wt_uvec4);
    uint32_t means = 1 + wt_layers_planes_before(r->plan.layers, WT_PLANE_MATTES);
    uint32_t all = 1 + wt_layers_planes_before(r->plan.layers, WT_PLANE_COUNT);
    wt_gpu_parcel push = {
        .sums = {{r->film.address, means, WT_SUM_MEANS},
                 {r->film.address + means * plane_bytes, all - means, WT_SUM_MATTES},
                 {r->spreads.address, r->spreads.bytes > 0, WT_SUM_SPREADS},
                 {r->root.signals.albedos, signals ? 3 : 0, WT_SUM_SIGNALS},
                 {r->root.signals.places, signals, WT_SUM_FIRSTS}},
        .size = {r->settings.width, r->settings.height}};
    for (size_t i = 0; i < WT_COUNT(push.sums); i++) push.planes += push.sums[i].planes;
    return push;
}

uint64_t wt_parcel_block_bytes(const wt_renderer *r) {
    return (uint64_t)describe(r, true).planes * WT_BLOCK_SLOTS * sizeof(wt_uvec4);
}

bool wt_parcel_can_sketch(const wt_renderer *r) {
    return describe(r, true).planes == 1 && !r->picture.processed;
}

static wt_kernel_desc kernel_desc(uint32_t mode) {
    return (wt_kernel_desc){.shader = wt_shader_find("parcel"), .constants = {mode}};
}

wt_status wt_parcel_compile(wt_device *device, wt_error *error) {
    const wt_kernel_desc descs[] = {
        kernel_desc(WT_PARCEL_PACK), kernel_desc(WT_PARCEL_UNPACK), kernel_desc(WT_PARCEL_BLEND),
        kernel_desc(WT_PARCEL_PACK_SKETCH), kernel_desc(WT_PARCEL_UNPACK_SKETCH)};
    const wt_kernel *kernels[WT_COUNT(descs)];
    return wt_kernels_get(device, descs, WT_COUNT(descs), kernels, error);
}

wt_status wt_parcel_record(wt_renderer *r, wt_commands *commands, wt_parcel parcel,
                           wt_error *error) {
    wt_kernel_desc desc = kernel_desc(parcel.mode);
    const wt_kernel *kernel;
    WT_TRY(wt_kernels_get(r->device, &desc, 1, &kernel, error));
    wt_gpu_parcel push = describe(r, parcel.list != 0);
    push.parcel = parcel.address;
    push.list = parcel.list;
    push.blocks = parcel.list
                      ? parcel.blocks
                      : (uint32_t)wt_divide_up((uint64_t)push.size.x * push.size.y, WT_BLOCK_SLOTS);
    push.film_samples = parcel.film_samples;
    push.parcel_samples = parcel.samples;
    uint32_t groups = (uint32_t)wt_divide_up(push.blocks, WT_PARCEL_GROUP_BLOCKS);
    wt_commands_push(commands, &push, sizeof push);
    wt_commands_launch(commands, kernel, WT_MIN(groups, WT_PARCEL_ROW_GROUPS),
                       (uint32_t)wt_divide_up(groups, WT_PARCEL_ROW_GROUPS));
    if (parcel.mode != WT_PARCEL_PACK && parcel.mode != WT_PARCEL_PACK_SKETCH)
        r->film_is_stale = r->picture.current = r->readback.current = false;
    return WT_OK;
}

wt_status wt_parcel_clear_film(wt_renderer *r, wt_error *error) {
    WT_TRY(wt_commands_begin(r->commands, error));
    wt_commands_fill(r->commands, &r->film, 0, r->film.bytes, 0);
    wt_commands_fill(r->commands, &r->spreads, 0, r->spreads.bytes, 0);
    r->picture.current = r->readback.current = false;
    return wt_commands_submit(r->commands, error);
}
