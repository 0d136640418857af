#include "job/provenance.h"

#include "base/hash.h"
#include "base/json.h"
#include "job/fingerprint.h"
#include "render/state.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

char *wt_provenance_format(const wt_provenance *p) {
    json_t *ranges = json_array();
    for (const wt_sample_range *r = p->ranges.items; r < p->ranges.items + p->ranges.count; r++) {
        if (!json_array_append_new(ranges,
                                   json_pack("[II]", (json_int_t)r->first, (json_int_t)r->count)))
            continue;
        json_decref(ranges);
        return NULL;
    }
    char scene[17], options[17];
    snprintf(scene, sizeof scene, "%016" PRIx64, p->scene);
    snprintf(options, sizeof options, "%016" PRIx64, p->options);
    json_t *object = json_pack("{ss ss so sb sb sb sb}", "scene", scene, "options", options,
                               "samples", ranges, "photometric", p->photometric, "adaptive",
                               p->adaptive, "denoised", p->denoised, "uneven", p->uneven);
    char *text = wt_json_print(object, 0);
    json_decref(object);
    return text;
}

char *wt_provenance_of_frame(const wt_job *job, const wt_renderer *renderer, bool denoised) {
    const wt_options *options = &job->options;
    wt_sample_range range = {options->render.sample_offset, wt_renderer_stats(renderer).samples, 0};
    return wt_provenance_format(&(wt_provenance){
        .scene = job->scene_hash,
        .options =
            wt_hash_word(wt_fingerprint_options(options, wt_option_shapes_picture), job->frame),
        .ranges = {&range, 1, 1},
        .photometric = wt_has_photometric_light(wt_asset_scene(job->asset)),
        .adaptive = options->render.noise_threshold > 0,
        .denoised = denoised || options->denoiser == WT_DENOISER_TEMPORAL ||
                    options->render.scaler == WT_SCALER_TEMPORAL,
        .uneven = !wt_renderer_is_level(renderer)});
}

static wt_status parse_object(json_t *object, wt_provenance *p) {
    const char *scene, *options;
    json_t *ranges;
    int photometric, adaptive, denoised, uneven;
    if (json_unpack(object, "{ss ss so sb sb sb sb}", "scene", &scene, "options", &options,
                    "samples", &ranges, "photometric", &photometric, "adaptive", &adaptive,
                    "denoised", &denoised, "uneven", &uneven) != 0)
        return WT_ERROR_INVALID_DATA;
    *p = (wt_provenance){strtoull(scene, NULL, 16),
                         strtoull(options, NULL, 16),
                         {0},
                         photometric,
                         adaptive,
                         denoised,
                         uneven};
    for (size_t i = 0; i < json_array_size(ranges); i++) {
        json_int_t first, count;
        if (json_unpack(json_array_get(ranges, i), "[II]", &first, &count) != 0 || first < 0 ||
            count < 1 || count > UINT32_MAX - first)
            return WT_ERROR_INVALID_DATA;
        if (!wt_array_push(&p->ranges, (wt_sample_range){(uint64_t)first, (uint64_t)count, 0}))
            return WT_ERROR_OUT_OF_MEMORY;
    }
    return p->ranges.count ? WT_OK : WT_ERROR_INVALID_DATA;
}

wt_status wt_provenance_parse(const char *text, wt_provenance *provenance, wt_error *error) {
    json_t *object;
    WT_TRY(wt_json_parse(text, text ? strlen(text) : 0, 0, &object, NULL, error));
    wt_json_watch();
    wt_status status = wt_json_unwatch(parse_object(object, provenance), NULL);
    json_decref(object);
    if (status == WT_OK) return WT_OK;
    if (status == WT_ERROR_OUT_OF_MEMORY) return wt_fail_memory(error);
    return wt_fail(error, WT_ERROR_INVALID_DATA,
                   "its header has no sample range; only wavetrace's own EXR files can be merged");
}
