// The window's images.
#ifndef WT_VIEWER_SWAPCHAIN_H
#define WT_VIEWER_SWAPCHAIN_H

#include "screen.h"
#include "shaders/interface.h"

enum { MOST_SWAPCHAIN_IMAGES = 16 };

typedef struct surface_format {
    VkSurfaceFormatKHR vulkan; // VK_FORMAT_UNDEFINED if none suits
    int encoding;              // ENCODING_*
} surface_format;

// The best of those offered. It is HDR only if that is wanted and offered.
surface_format choose_format(const VkSurfaceFormatKHR *offered, uint32_t count, bool hdr);
surface_format screen_format(const screen *s, bool hdr);

// Start it zeroed, with a format.
typedef struct swapchain {
    surface_format format;
    VkSwapchainKHR handle;
    screen_image unseen; // in its place, where there is no surface
    VkExtent2D size, asked_size;
    bool stale;
    uint32_t count, current;
    VkImage images[MOST_SWAPCHAIN_IMAGES];
    VkImageView views[MOST_SWAPCHAIN_IMAGES];
    VkSemaphore finished[MOST_SWAPCHAIN_IMAGES], acquired;
} swapchain;

// Call after screen_record. Follows the window's size. `*ready` is false if there is no image now.
wt_status swapchain_acquire(swapchain *chain, const screen *s, bool *ready, wt_error *error);
// Starts to draw on the acquired image.
void swapchain_begin(const swapchain *chain, const screen *s);
// Ends that, submits and presents.
wt_status swapchain_present(swapchain *chain, screen *s, wt_error *error);
// The device must be idle.
void swapchain_release(swapchain *chain, const screen *s);

#endif
