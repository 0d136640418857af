// Drawing the rendered picture under the interface.
#ifndef WT_VIEWER_CANVAS_H
#define WT_VIEWER_CANVAS_H

#include "exchange.h"
#include "shaders/interface.h"

// Start it zeroed.
typedef struct canvas {
    picture_info info; // with a width of 0 before the first picture
    screen_image image;
    VkSampler sampler;
    VkDescriptorSetLayout set_layout;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} canvas;

// Makes it ready to draw on images of `format`. The GPU must be done with it.
wt_status canvas_prepare(canvas *c, const screen *s, VkFormat format, wt_error *error);
// Records the copy of a new picture. The GPU must be done with the last.
wt_status canvas_load(canvas *c, const screen *s, const sheet *picture, wt_error *error);
// `push.tonemap` is filled in here.
void canvas_draw(const canvas *c, const screen *s, VkViewport place, VkExtent2D target,
                 struct canvas_push push);
void canvas_release(canvas *c, const screen *s);

#endif
