#include "swapchain.h"

// A hidden window may never give an image, and the interface must go on.
static const uint64_t ACQUIRE_NANOSECONDS = 100000000;

surface_format choose_format(const VkSurfaceFormatKHR *offered, uint32_t count, bool hdr) {
    static const surface_format best_first[] = {
        {{VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT}, ENCODING_PQ},
        {{VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_COLOR_SPACE_HDR10_ST2084_EXT}, ENCODING_PQ},
        {{VK_FORMAT_R16G16B16A16_SFLOAT, VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT}, ENCODING_SCRGB},
        {{VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}, ENCODING_SRGB},
        {{VK_FORMAT_R8G8B8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}, ENCODING_SRGB},
        {{VK_FORMAT_A2B10G10R10_UNORM_PACK32, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}, ENCODING_SRGB},
        {{VK_FORMAT_A2R10G10B10_UNORM_PACK32, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}, ENCODING_SRGB},
        {{VK_FORMAT_R5G6B5_UNORM_PACK16, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}, ENCODING_SRGB},
    };
    for (const surface_format *f = best_first; f < best_first + COUNT(best_first); f++)
        for (uint32_t i = 0; i < count && (hdr || f->encoding == ENCODING_SRGB); i++)
            if (offered[i].format == f->vulkan.format &&
                offered[i].colorSpace == f->vulkan.colorSpace)
                return *f;
    return (surface_format){0};
}

surface_format screen_format(const screen *s, bool hdr) {
    VkSurfaceFormatKHR offered[256] = {
        {VK_FORMAT_R8G8B8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR}};
    if (!s->surface) return choose_format(offered, 1, hdr);
    uint32_t count = COUNT(offered);
    if (vkGetPhysicalDeviceSurfaceFormatsKHR(s->physical, s->surface, &count, offered) < 0)
        count = 0;
    return choose_format(offered, count, hdr);
}

void swapchain_release(swapchain *chain, const screen *s) {
    for (uint32_t i = 0; i < chain->count; i++) {
        vkDestroyImageView(s->device, chain->views[i], NULL);
        vkDestroySemaphore(s->device, chain->finished[i], NULL);
    }
    vkDestroySemaphore(s->device, chain->acquired, NULL);
    if (chain->handle) vkDestroySwapchainKHR(s->device, chain->handle, NULL);
    screen_release_image(s, &chain->unseen);
    *chain = (swapchain){.format = chain->format};
}

static wt_status take_images(swapchain *chain, const screen *s, wt_error *error) {
    const VkSemaphoreCreateInfo semaphore = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO};
    uint32_t count = 0;
    VK_TRY(vkGetSwapchainImagesKHR(s->device, chain->handle, &count, NULL), "count its images");
    if (count > MOST_SWAPCHAIN_IMAGES)
        return refuse(error, WT_ERROR_LIMIT, "the window has %u images", count);
    VK_TRY(vkGetSwapchainImagesKHR(s->device, chain->handle, &count, chain->images),
           "get its images");
    chain->count = count;
    for (uint32_t i = 0; i < count; i++) {
        TRY(screen_view(s, chain->images[i], chain->format.vulkan.format, &chain->views[i], error));
        VK_TRY(vkCreateSemaphore(s->device, &semaphore, NULL, &chain->finished[i]), "synchronise");
    }
    return vulkan_check(vkCreateSemaphore(s->device, &semaphore, NULL, &chain->acquired),
                        "synchronise", error);
}

static wt_status stand_in(swapchain *chain, const screen *s, VkExtent2D size, wt_error *error) {
    swapchain_release(chain, s);
    TRY(screen_create_image(s, size, chain->format.vulkan.format,
                            VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT,
                            &chain->unseen, error));
    chain->images[0] = chain->unseen.handle;
    chain->views[0] = chain->unseen.view;
    chain->size = chain->asked_size = size;
    return WT_OK;
}

static wt_status rebuild(swapchain *chain, const screen *s, VkExtent2D asked, wt_error *error) {
    VK_TRY(vkQueueWaitIdle(s->queue), "finish a frame");
    if (!s->surface) return stand_in(chain, s, asked, error);
    VkSurfaceCapabilitiesKHR can;
    VK_TRY(vkGetPhysicalDeviceSurfaceCapabilitiesKHR(s->physical, s->surface, &can),
           "ask for its size");
    VkExtent2D size = can.currentExtent;
    if (size.width == UINT32_MAX)
        size = (VkExtent2D){
            (uint32_t)clamp(asked.width, can.minImageExtent.width, can.maxImageExtent.width),
            (uint32_t)clamp(asked.height, can.minImageExtent.height, can.maxImageExtent.height)};
    chain->stale = true;
    if (!size.width || !size.height) return WT_OK;
    VkSwapchainCreateInfoKHR info = {.sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
                                     .surface = s->surface,
                                     .minImageCount = can.minImageCount,
                                     .imageFormat = chain->format.vulkan.format,
                                     .imageColorSpace = chain->format.vulkan.colorSpace,
                                     .imageExtent = size,
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                     .preTransform = can.currentTransform,
                                     // The lowest bit is "opaque".
                                     .compositeAlpha =
                                         can.supportedCompositeAlpha & -can.supportedCompositeAlpha,
                                     .presentMode = VK_PRESENT_MODE_FIFO_KHR,
                                     .clipped = VK_TRUE,
                                     .oldSwapchain = chain->handle};
    VkSwapchainKHR made = VK_NULL_HANDLE;
    VkResult result = vkCreateSwapchainKHR(s->device, &info, NULL, &made);
    swapchain_release(chain, s);
    if (result == VK_ERROR_OUT_OF_DATE_KHR) return WT_OK;
    VK_TRY(result, "create its swapchain");
    chain->handle = made;
    chain->size = size;
    chain->asked_size = asked;
    return take_images(chain, s, error);
}

// An image that no longer fits the window is no fault: the next frame makes new ones.
static wt_status note_fit(swapchain *chain, VkResult result, const char *what, wt_error *error) {
    chain->stale |= result == VK_SUBOPTIMAL_KHR || result == VK_ERROR_OUT_OF_DATE_KHR;
    return result == VK_ERROR_OUT_OF_DATE_KHR ? WT_OK : vulkan_check(result, what, error);
}

wt_status swapchain_acquire(swapchain *chain, const screen *s, bool *ready, wt_error *error) {
    *ready = false;
    int width = 0, height = 0;
    SDL_GetWindowSizeInPixels(s->window, &width, &height);
    VkExtent2D asked = {(uint32_t)width, (uint32_t)height};
    if (chain->stale || asked.width != chain->asked_size.width ||
        asked.height != chain->asked_size.height)
        TRY(rebuild(chain, s, asked, error));
    *ready = !s->surface;
    if (!chain->handle || chain->stale) return WT_OK;
    VkResult result = vkAcquireNextImageKHR(s->device, chain->handle, ACQUIRE_NANOSECONDS,
                                            chain->acquired, VK_NULL_HANDLE, &chain->current);
    *ready = result == VK_SUCCESS || result == VK_SUBOPTIMAL_KHR;
    return note_fit(chain, result, "get an image", error);
}

void swapchain_begin(const swapchain *chain, const screen *s) {
    static const float greys[ENCODING_COUNT] = {0.085f, 0.02f, 0.17f}; // all look alike
    float grey = greys[chain->format.encoding];
    screen_transition(s, chain->images[chain->current], VK_IMAGE_LAYOUT_UNDEFINED,
                      VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL);
    VkRenderingAttachmentInfo target = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                        .imageView = chain->views[chain->current],
                                        .imageLayout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                                        .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR,
                                        .clearValue.color.float32 = {grey, grey, grey, 1}};
    vkCmdBeginRendering(s->commands, &(VkRenderingInfo){.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                                                        .renderArea.extent = chain->size,
                                                        .layerCount = 1,
                                                        .colorAttachmentCount = 1,
                                                        .pColorAttachments = &target});
}

wt_status swapchain_present(swapchain *chain, screen *s, wt_error *error) {
    vkCmdEndRendering(s->commands);
    if (!s->surface) return screen_submit(s, VK_NULL_HANDLE, VK_NULL_HANDLE, error);
    screen_transition(s, chain->images[chain->current], VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL,
                      VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
    TRY(screen_submit(s, chain->acquired, chain->finished[chain->current], error));
    VkPresentInfoKHR info = {.sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                             .waitSemaphoreCount = 1,
                             .pWaitSemaphores = &chain->finished[chain->current],
                             .swapchainCount = 1,
                             .pSwapchains = &chain->handle,
                             .pImageIndices = &chain->current};
    return note_fit(chain, vkQueuePresentKHR(s->queue, &info), "show a frame", error);
}
