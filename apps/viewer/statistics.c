// The panel of times, rays, queues and memory.
#include "app.h"

#include <stdarg.h>

// A name and a figure, over a bar that is `share` full unless that is negative.
__attribute__((format(printf, 3, 4))) static void figure(const char *name, double share,
                                                         const char *format, ...) {
    char text[128], title[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    make_title(name, title, sizeof title);
    point at = gui_cursor();
    float em = gui_em(), right = at.x + gui_room().x, left = floorf(at.x + 0.42f * gui_room().x);
    if (share >= 0) {
        point corner = {left, at.y - em / 10};
        float bottom = at.y + em * 1.1f, filled = left + (right - left) * (float)fmin(share, 1);
        gui_box(corner, (point){right, bottom}, COLOR_FIELD, em / 5);
        if (filled >= left + 1) gui_box(corner, (point){filled, bottom}, 0x3574C4FF, em / 5);
    }
    gui_print((point){floorf(at.x + em / 4), at.y}, 0xC3C8D1FF, title, left);
    gui_print((point){floorf(right - gui_text_width(text) - em / 3), at.y}, COLOR_TEXT, text,
              right);
    gui_space((point){1, em * 1.05f});
}

static void draw_frame(const app *a) {
    const report *r = &a->report;
    const quality *q = &r->frame.quality;
    figure("frame", -1, "%.2f ms", r->frame.frame_ms);
    figure("quality", -1, "%.0f %% scale, %u spp, %u bounces", 100 * q->scale, q->samples,
           q->bounces);
    figure("rays", -1, "%.*f million a second", r->rays_per_second < 1e8 ? 2 : 0,
           r->rays_per_second / 1e6);
    figure("viewer's CPU time", -1, "%.2f ms", a->cpu_ms + r->frame.cpu_ms);
    figure("kernels", -1, "%s, %s", option_named("schedule")->choices[r->stats.schedule],
           option_named("traversal")->choices[r->stats.traversal]);
}

static void draw_queues(const wt_queue_fill *fill) {
    if (!fill->steps) {
        gui_paragraph(COLOR_DIM, "The megakernel schedule has no queues.", 0);
        return;
    }
    for (uint32_t i = 0; i < fill->steps; i++) {
        char name[32];
        snprintf(name, sizeof name, "step %u", i + 1);
        double paths = (double)fill->paths[i] / fill->capacity;
        figure(name, paths, "%.1f %%, shadows %.1f %%", 100 * paths,
               100.0 * fill->shadow_rays[i] / fill->capacity);
    }
    double parked = (double)fill->parked / fill->capacity;
    figure("left for the tail", parked, "%.1f %%", 100 * parked);
    figure("capacity", -1, "%u paths", fill->capacity);
}

void draw_statistics(app *a) {
    const report *r = &a->report;
    const document *d = a->state.document;
    if (gui_section("Latest frame", true)) draw_frame(a);
    if (gui_section("GPU time", true)) {
        for (wt_stage stage = 0; stage < WT_STAGE_COUNT; stage++)
            if (r->stage_ms[stage] > 0)
                figure(wt_stage_name(stage), r->stage_ms[stage] / fmax(r->gpu_ms, 1e-9), "%.2f ms",
                       r->stage_ms[stage]);
        figure("all", -1, "%.2f ms", r->gpu_ms);
    }
    if (gui_section("Queue fill", true)) draw_queues(&r->fill);
    if (gui_section("GPU memory", true)) {
        double all = (double)r->stats.gpu_bytes, queues = (double)r->stats.queue_bytes;
        figure("in use", all / fmax((double)r->device_bytes, 1), "%.0f of %.0f MiB", all / 0x1p20,
               (double)r->device_bytes / 0x1p20);
        figure("queues", queues / fmax(all, 1), "%.0f MiB", queues / 0x1p20);
    }
    if (!gui_section("Scene", true)) return;
    figure("triangles", -1, "%llu", (unsigned long long)d->extent.triangles);
    figure("instances", -1, "%u", d->extent.instances);
    const char *line;
    for (uint32_t i = 0; (line = wt_asset_item(d->asset, WT_ASSET_IGNORED, i)); i++) {
        if (i == 0) gui_text(COLOR_SELECTION, "Ignored:");
        gui_paragraph(COLOR_DIM, line, 0);
    }
}
