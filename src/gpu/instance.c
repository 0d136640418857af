// Vulkan instances: one over the system's drivers, or one over the bundled CPU driver alone.
#include "gpu/instance.h"

#include "base/memory.h"
#include "wavetrace/bundle.h"
#include "wavetrace/vulkan.h"

#include <dlfcn.h>
#include <limits.h>

static const char validation_layer[] = "VK_LAYER_KHRONOS_validation";

static VKAPI_ATTR VkBool32 VKAPI_CALL forward_message(
    VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
    const VkDebugUtilsMessengerCallbackDataEXT *data, void *log) {
    (void)severity, (void)types;
    wt_log_write(*(wt_log *)log, WT_LOG_ERROR, "validation: %s: %s",
                 data->pMessageIdName ? data->pMessageIdName : "", data->pMessage);
    return VK_FALSE;
}

// The library stays loaded: LLVM, which it uses, does not survive being unloaded.
wt_status wt_vulkan_cpu_driver(PFN_vkGetInstanceProcAddrLUNARG *driver, wt_error *error) {
    char path[PATH_MAX];
    if (!wt_bundled_path("libvulkan_lvp.so", path, sizeof path))
        return wt_fail(error, WT_ERROR_NOT_FOUND, "this build has none");
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    void *entry = library ? dlsym(library, "vk_icdGetInstanceProcAddr") : NULL;
    if (!entry) wt_error_set(error, WT_ERROR_NOT_FOUND, "%s", dlerror());
    if (library) dlclose(library);
    *driver = (PFN_vkGetInstanceProcAddrLUNARG)entry;
    return entry ? WT_OK : WT_ERROR_NOT_FOUND;
}

static wt_status create_messenger(wt_log *log, wt_instance *instance, wt_error *error) {
    VkDebugUtilsMessengerCreateInfoEXT info = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = forward_message,
        .pUserData = log};
    PFN_vkCreateDebugUtilsMessengerEXT create =
        (PFN_vkCreateDebugUtilsMessengerEXT)vkGetInstanceProcAddr(instance->handle,
                                                                  "vkCreateDebugUtilsMessengerEXT");
    WT_VK_CREATE(&instance->messenger, create(instance->handle, &info, NULL, &instance->messenger),
                 "listen to the validation layer");
    return WT_OK;
}

wt_status wt_instance_create(wt_drivers drivers, wt_log *validation, wt_instance *instance,
                             wt_error *error) {
    *instance = (wt_instance){0};
    const char *extensions[3];
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .pEngineName = "wavetrace",
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application,
                                 .ppEnabledExtensionNames = extensions};

    VkDirectDriverLoadingInfoLUNARG driver = {
        .sType = VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_INFO_LUNARG};
    VkDirectDriverLoadingListLUNARG driver_list = {
        .sType = VK_STRUCTURE_TYPE_DIRECT_DRIVER_LOADING_LIST_LUNARG,
        .mode = VK_DIRECT_DRIVER_LOADING_MODE_EXCLUSIVE_LUNARG,
        .driverCount = 1,
        .pDrivers = &driver};
    if (drivers == WT_DRIVERS_BUNDLED) {
        WT_TRY(wt_vulkan_cpu_driver(&driver.pfnGetInstanceProcAddr, error));
        extensions[info.enabledExtensionCount++] = VK_LUNARG_DIRECT_DRIVER_LOADING_EXTENSION_NAME;
        info.pNext = &driver_list;
    }

    const char *layer = validation_layer;
    VkBool32 on = VK_TRUE;
    VkLayerSettingEXT switches[] = {
        {layer, "validate_sync", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on},
        // Without this, what a shader reads through a descriptor counts as no access.
        {layer, "syncval_shader_accesses_heuristic", VK_LAYER_SETTING_TYPE_BOOL32_EXT, 1, &on}};
    VkLayerSettingsCreateInfoEXT settings = {.sType =
                                                 VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT,
                                             .pNext = info.pNext,
                                             .settingCount = WT_COUNT(switches),
                                             .pSettings = switches};
    if (validation) {
        // The loader takes a folder of layers only from the environment.
        char layers[PATH_MAX];
        if (wt_bundled_path("layers", layers, sizeof layers) &&
            setenv("VK_ADD_LAYER_PATH", layers, 0) != 0)
            return wt_fail_memory(error);
        extensions[info.enabledExtensionCount++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
        info.enabledLayerCount = 1;
        info.ppEnabledLayerNames = &layer;
        info.pNext = &settings;
    }

    VkInstance handle;
    VkResult result = vkCreateInstance(&info, NULL, &handle);
    if (result == VK_ERROR_LAYER_NOT_PRESENT && validation)
        return wt_fail(error, WT_ERROR_UNSUPPORTED,
                       "validation needs %s: install vulkan-validation-layers", layer);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER || result == VK_ERROR_INITIALIZATION_FAILED ||
        result == VK_ERROR_EXTENSION_NOT_PRESENT)
        return wt_fail(error, WT_ERROR_NOT_FOUND, "the Vulkan loader cannot start it (VkResult %d)",
                       result);
    WT_VK_TRY(result, "start Vulkan");
    instance->handle = handle;
    wt_status status = validation ? create_messenger(validation, instance, error) : WT_OK;
    if (status != WT_OK) wt_instance_release(instance);
    return status;
}

void wt_instance_release(wt_instance *instance) {
    if (instance->messenger) {
        PFN_vkDestroyDebugUtilsMessengerEXT destroy =
            (PFN_vkDestroyDebugUtilsMessengerEXT)vkGetInstanceProcAddr(
                instance->handle, "vkDestroyDebugUtilsMessengerEXT");
        destroy(instance->handle, instance->messenger, NULL);
    }
    if (instance->handle) vkDestroyInstance(instance->handle, NULL);
    *instance = (wt_instance){0};
}
