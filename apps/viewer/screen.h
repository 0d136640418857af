// The Vulkan device that draws the window. The renderer has another, so that the interface never
// waits in a queue behind a slow frame, and any GPU can render for any screen.
#ifndef WT_VIEWER_SCREEN_H
#define WT_VIEWER_SCREEN_H

#include "common.h"

#include <SDL3/SDL.h>
#include <vulkan/vulkan.h>

typedef struct screen {
    wt_log log;
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    SDL_Window *window;
    VkSurfaceKHR surface; // null where there is no display; frames are then drawn and not shown
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    uint32_t family, largest_side;
    VkCommandPool pool;
    VkCommandBuffer commands; // one frame is in flight at a time
    VkFence drawn;
} screen;

// Opens a hidden window. `s` must not move. Close it also after a failure.
wt_status screen_open(screen *s, bool validation, wt_log log, wt_error *error);
void screen_close(screen *s);

// Waits for the last submission, and starts to record `commands` afresh.
wt_status screen_record(screen *s, wt_error *error);
// Either semaphore may be null.
wt_status screen_submit(screen *s, VkSemaphore wait, VkSemaphore signal, wt_error *error);
// Changes an image's layout, after all earlier work and before all later.
void screen_transition(const screen *s, VkImage image, VkImageLayout from, VkImageLayout to);
wt_status screen_view(const screen *s, VkImage image, VkFormat format, VkImageView *view,
                      wt_error *error);

typedef struct screen_image {
    VkImage handle;
    VkDeviceMemory memory;
    VkImageView view;
} screen_image;

// Release it also after a failure. That accepts a zeroed one.
wt_status screen_create_image(const screen *s, VkExtent2D size, VkFormat format,
                              VkImageUsageFlags usage, screen_image *image, wt_error *error);
void screen_release_image(const screen *s, screen_image *image);

// Whether SDL has found no display, or was told to use none.
bool screen_is_unseen(void);

// One of the allowed `types` that has all of `flags`; NONE if there is none.
uint32_t find_memory_type(VkPhysicalDevice physical, uint32_t types, VkMemoryPropertyFlags flags);

wt_status vulkan_check(VkResult result, const char *what, wt_error *error);
#define VK_TRY(call, what) TRY(vulkan_check(call, what, error))

#endif
