// Ranking the machine's devices and choosing one.
#include "gpu/select.h"

#include "base/memory.h"
#include "gpu/advice.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

// The devices found so far, best first. Usable GPUs come before all else, so their indices do not
// depend on whether the bundled driver, which is slow to load, has been added.
typedef struct survey {
    wt_log *validation;
    wt_instance instances[2]; // by wt_drivers
    WT_ARRAY(wt_adapter) adapters;
    wt_error absence[2]; // why those drivers gave no device
} survey;

static void survey_release(survey *found) {
    for (size_t i = 0; i < WT_COUNT(found->instances); i++)
        wt_instance_release(&found->instances[i]);
    free(found->adapters.items);
}

static bool is_better(const wt_device_info *a, const wt_device_info *b) {
    if (!*a->lacks != !*b->lacks) return !*a->lacks;
    if (a->type != b->type) return a->type < b->type;
    return a->memory_bytes > b->memory_bytes;
}

static wt_status add_adapter(survey *found, VkInstance instance, VkPhysicalDevice handle,
                             wt_error *error) {
    wt_adapter adapter;
    WT_TRY(wt_adapter_describe(instance, handle, &adapter, error));
    if (!wt_array_reserve(&found->adapters, found->adapters.count + 1))
        return wt_fail_memory(error);
    wt_adapter *items = found->adapters.items;
    size_t at = found->adapters.count++;
    for (; at > 0 && is_better(&adapter.info, &items[at - 1].info); at--) items[at] = items[at - 1];
    items[at] = adapter;
    return WT_OK;
}

static void drop_cpu_adapters(survey *found) {
    size_t kept = 0;
    for (size_t i = 0; i < found->adapters.count; i++)
        if (found->adapters.items[i].info.type != WT_DEVICE_CPU)
            found->adapters.items[kept++] = found->adapters.items[i];
    found->adapters.count = kept;
}

// The bundled driver replaces the system's CPU drivers.
static wt_status add_devices(survey *found, wt_drivers drivers, wt_error *error) {
    const wt_instance *instance = &found->instances[drivers];
    wt_error *absence = &found->absence[drivers];
    VkPhysicalDevice handles[64];
    uint32_t count = WT_COUNT(handles);
    VkResult result = vkEnumeratePhysicalDevices(instance->handle, &count, handles);
    if (result == VK_ERROR_INITIALIZATION_FAILED)
        count = 0; // drivers with no hardware
    else if (result != VK_INCOMPLETE)
        WT_VK_TRY(result, "list the devices");
    if (!count) wt_error_set(absence, WT_ERROR_NOT_FOUND, "it offers no device");
    if (count && drivers == WT_DRIVERS_BUNDLED) drop_cpu_adapters(found);
    for (uint32_t i = 0; i < count; i++)
        WT_TRY(add_adapter(found, instance->handle, handles[i], error));
    return WT_OK;
}

// Absent drivers are no failure.
static wt_status add_drivers(survey *found, wt_drivers drivers, wt_error *error) {
    wt_error *absence = &found->absence[drivers];
    wt_status status =
        wt_instance_create(drivers, found->validation, &found->instances[drivers], absence);
    if (status == WT_ERROR_NOT_FOUND) return WT_OK;
    if (status != WT_OK) return wt_fail(error, status, "%s", absence->message);
    return add_devices(found, drivers, error);
}

wt_status wt_select_rank(VkInstance instance, wt_adapter **adapters, size_t *count,
                         wt_error *error) {
    survey found = {.instances[WT_DRIVERS_SYSTEM].handle = instance};
    wt_status status = add_devices(&found, WT_DRIVERS_SYSTEM, error);
    if (status != WT_OK) free(found.adapters.items);
    *adapters = status == WT_OK ? found.adapters.items : NULL;
    *count = found.adapters.count;
    return status;
}

static const char *missing_gpu_advice(const survey *found) {
    for (size_t i = 0; i < found->adapters.count; i++)
        if (found->adapters.items[i].info.type != WT_DEVICE_CPU) return NULL;
    return wt_missing_gpu_advice("/dev");
}

static wt_status require_some(const survey *found, wt_error *error) {
    if (found->adapters.count) return WT_OK;
    const char *advice = missing_gpu_advice(found);
    if (advice) return wt_fail(error, WT_ERROR_DEVICE, "no Vulkan device: %s", advice);
    return wt_fail(error, WT_ERROR_DEVICE,
                   "no Vulkan device: install your GPU's Vulkan driver, or lavapipe to render on "
                   "the CPU (mesa-lavapipe on conda-forge, mesa-vulkan-drivers on Debian and "
                   "Fedora); the bundled CPU driver is not available: %.600s",
                   found->absence[WT_DRIVERS_BUNDLED].message);
}

wt_status wt_device_list(wt_device_info *devices, uint32_t capacity, uint32_t *count,
                         wt_error *error) {
    if (!count || (capacity && !devices))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "wt_device_list: a null argument");
    survey found = {0};
    wt_status status = add_drivers(&found, WT_DRIVERS_SYSTEM, error);
    if (status == WT_OK) status = add_drivers(&found, WT_DRIVERS_BUNDLED, error);
    if (status == WT_OK) status = require_some(&found, error);
    *count = 0;
    for (; status == WT_OK && *count < capacity && *count < found.adapters.count; ++*count)
        devices[*count] = found.adapters.items[*count].info;
    survey_release(&found);
    return status;
}

// Numbers of one or two digits are indices; longer ones, such as 4090, are parts of names.
static const wt_adapter *match(const survey *found, const char *select) {
    size_t length = strlen(select);
    bool is_index = length && length <= 2 && strspn(select, "0123456789") == length;
    for (size_t i = 0; i < found->adapters.count; i++) {
        const wt_adapter *adapter = &found->adapters.items[i];
        if (is_index                     ? strtoul(select, NULL, 10) == i
            : !strcasecmp(select, "cpu") ? adapter->info.type == WT_DEVICE_CPU
                                         : strcasestr(adapter->info.name, select) != NULL)
            return adapter;
    }
    return NULL;
}

static wt_status fail_no_match(const survey *found, const char *select, wt_error *error) {
    char names[768] = "";
    for (size_t i = 0, used = 0; i < found->adapters.count && used < sizeof names; i++)
        used += (size_t)snprintf(names + used, sizeof names - used, "%s%zu: %s", i ? ", " : "", i,
                                 found->adapters.items[i].info.name);
    const char *advice =
        strcasecmp(select, "cpu") ? missing_gpu_advice(found) : "install lavapipe for the CPU";
    return wt_fail(error, WT_ERROR_NOT_FOUND,
                   "no device matches \"%.100s\"; the choices are %s%s%s", select, names,
                   advice ? "; " : "", advice ? advice : "");
}

static wt_status choose(survey *found, const char *select, wt_adapter *adapter, wt_error *error) {
    bool wants_cpu = !strcasecmp(select, "cpu");
    WT_TRY(add_drivers(found, wants_cpu ? WT_DRIVERS_BUNDLED : WT_DRIVERS_SYSTEM, error));
    const wt_adapter *chosen = match(found, select);
    if (!chosen || *chosen->info.lacks || (!wants_cpu && chosen->info.type == WT_DEVICE_CPU)) {
        WT_TRY(add_drivers(found, wants_cpu ? WT_DRIVERS_SYSTEM : WT_DRIVERS_BUNDLED, error));
        WT_TRY(require_some(found, error));
        chosen = match(found, select);
    }
    if (!chosen) return fail_no_match(found, select, error);
    if (*chosen->info.lacks)
        return wt_fail(error, WT_ERROR_DEVICE, "%s lacks %s; install a newer Vulkan driver",
                       chosen->info.name, chosen->info.lacks);
    *adapter = *chosen;
    return WT_OK;
}

static void report_fallback(const survey *found, const wt_adapter *chosen, wt_log log) {
    for (size_t i = 0; i < found->adapters.count; i++) {
        const wt_device_info *gpu = &found->adapters.items[i].info;
        if (gpu->type == WT_DEVICE_CPU) continue;
        wt_log_write(log, WT_LOG_NOTICE, "%s lacks %s; rendering on the CPU with %s", gpu->name,
                     gpu->lacks, chosen->info.name);
        return;
    }
    const char *advice = missing_gpu_advice(found);
    if (advice) wt_log_write(log, WT_LOG_WARNING, "%s", advice);
    wt_log_write(log, WT_LOG_NOTICE, "no GPU found; rendering on the CPU with %s",
                 chosen->info.name);
}

wt_status wt_select_adapter(const char *select, wt_log *validation, wt_log log,
                            wt_instance *instance, wt_adapter *adapter, wt_error *error) {
    if (!select) select = "";
    survey found = {.validation = validation};
    wt_status status = choose(&found, select, adapter, error);
    if (status == WT_OK) {
        if (!*select && adapter->info.type == WT_DEVICE_CPU) report_fallback(&found, adapter, log);
        bool system = adapter->instance == found.instances[WT_DRIVERS_SYSTEM].handle;
        wt_instance *owner = &found.instances[system ? WT_DRIVERS_SYSTEM : WT_DRIVERS_BUNDLED];
        *instance = *owner;
        *owner = (wt_instance){0};
    }
    survey_release(&found);
    return status;
}
