#include "gpu/group.h"

#include "base/parallel.h"
#include "gpu/context.h"
#include "gpu/select.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/resource.h>
#include <unistd.h>

enum { CPU = 100 }; // as an index: after all others

static int index_of(const char *select) {
    return *select == 'c' ? CPU : (int)strtol(select, NULL, 10);
}

static int compare_selects(const void *a, const void *b) {
    return index_of(a) - index_of(b);
}

static void name_index(char select[4], uint32_t index) {
    snprintf(select, 4, "%u", index % CPU);
}

static wt_status parse(const char *devices, wt_selects *selects, wt_error *error) {
    selects->count = 0;
    if (!devices || !strcasecmp(devices, "all")) return WT_OK;
    for (const char *at = devices;; at++) {
        at += strspn(at, " ");
        size_t length = strcspn(at, ", ");
        bool cpu = length == 3 && !strncasecmp(at, "cpu", 3);
        const char *end = at + length + strspn(at + length, " ");
        if ((!cpu && (!length || length > 2 || strspn(at, "0123456789") != length)) ||
            (*end && *end != ','))
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                           "\"%.100s\" is no list of devices, such as 0,1 or all", devices);
        if (selects->count == WT_MAX_DEVICES)
            return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "more than %d devices are listed",
                           WT_MAX_DEVICES);
        char *select = selects->items[selects->count++];
        if (cpu)
            memcpy(select, "cpu", 4);
        else
            name_index(select, (uint32_t)index_of(at));
        at = end;
        if (!*at) break;
    }
    qsort(selects->items, selects->count, sizeof *selects->items, compare_selects);
    return WT_OK;
}

wt_status wt_group_check(const wt_device_desc *desc, wt_selects *selects, wt_error *error) {
    const wt_group_desc *group = &desc->group;
    if (group->devices && desc->select && *desc->select)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "name either one device or several, not both");
    if ((unsigned)group->split > WT_SPLIT_SAMPLE ||
        (unsigned)group->transfer > WT_TRANSFER_STAGED || (unsigned)group->wait > WT_WAIT_ALL)
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT,
                       "the group's split, transfer or wait is unknown");
    return parse(group->devices, selects, error);
}

wt_status wt_group_list(const char *devices, wt_selects *selects, wt_error *error) {
    WT_TRY(parse(devices, selects, error));
    wt_device_info infos[WT_MAX_DEVICES];
    uint32_t count;
    WT_TRY(wt_device_list(infos, WT_COUNT(infos), &count, error));
    for (uint32_t i = 0; i < selects->count; i++)
        if (index_of(selects->items[i]) != CPU && index_of(selects->items[i]) >= (int)count)
            return wt_fail(error, WT_ERROR_NOT_FOUND,
                           "no device matches \"%s\"; the last index is %u", selects->items[i],
                           count - 1);
    bool all = !selects->count;
    for (uint32_t i = 0; all && i < count && !*infos[i].lacks && infos[i].type != WT_DEVICE_CPU;
         i++)
        name_index(selects->items[selects->count++], i);
    return WT_OK;
}

static void *open_member(void *argument) {
    wt_group_member *m = argument;
    wt_device_desc desc = m->group->desc;
    desc.select = m->select;
    // The threads that a CPU driver starts inherit this.
    if (m->in_background) setpriority(PRIO_PROCESS, (id_t)gettid(), 19);
    m->fault.status = wt_device_create_member(&desc, &m->device, &m->fault);
    pthread_mutex_lock(&m->group->lock);
    m->settled = true;
    pthread_cond_broadcast(&m->group->opened);
    pthread_mutex_unlock(&m->group->lock);
    return NULL;
}

// Needs the lock.
static void start_opening(wt_group_member *m) {
    if (m->has_opener || m->settled) return;
    m->has_opener = wt_thread_start(&m->opener, open_member, m);
    if (m->has_opener) return;
    wt_error_set(&m->fault, WT_ERROR_OUT_OF_MEMORY, "cannot start a thread");
    m->settled = true;
}

wt_status wt_group_await(wt_group_member *m, wt_error *error) {
    pthread_mutex_lock(&m->group->lock);
    start_opening(m);
    while (!m->settled) pthread_cond_wait(&m->group->opened, &m->group->lock);
    pthread_mutex_unlock(&m->group->lock);
    return m->device ? WT_OK : wt_fail(error, m->fault.status, "%s", m->fault.message);
}

// The usable GPUs, which the primary's instance tells without loading another driver.
typedef struct census {
    uint32_t gpus, own; // `own` is the primary's index
    bool alike[WT_MAX_DEVICES];
} census;

static wt_status take_census(const wt_device *primary, census *c, wt_error *error) {
    *c = (census){.own = CPU};
    if (primary->adapter.info.type == WT_DEVICE_CPU) return WT_OK;
    wt_adapter *adapters;
    size_t count;
    WT_TRY(wt_select_rank(primary->instance.handle, &adapters, &count, error));
    for (; c->gpus < count && c->gpus < WT_MAX_DEVICES; c->gpus++) {
        const wt_adapter *a = &adapters[c->gpus];
        if (*a->info.lacks || a->info.type == WT_DEVICE_CPU) break;
        if (a->handle == primary->adapter.handle) c->own = c->gpus;
        c->alike[c->gpus] = !strcmp(a->info.name, primary->adapter.info.name);
    }
    free(adapters);
    return WT_OK;
}

// The entry that stands for the primary: its own, or else the first.
static uint32_t primary_entry(const wt_selects *selects, const census *c) {
    for (uint32_t i = 0; c->gpus && i < selects->count; i++)
        if (index_of(selects->items[i]) == (int)c->own) return i;
    return 0;
}

static wt_status start_member(wt_group *group, const char *select, const char *own, const census *c,
                              wt_error *error) {
    wt_group_member *m = &group->members[group->count++];
    uint32_t index = (uint32_t)index_of(select);
    wt_wait wait = group->desc.group.wait;
    bool alike = index < c->gpus ? c->alike[index] : !c->gpus;
    m->group = group;
    memcpy(m->select, select, sizeof m->select);
    m->awaited = wait == WT_WAIT_ALL || (wait == WT_WAIT_ALIKE && alike);
    m->gpu = m->awaited && index < c->gpus ? index : WT_NO_GPU;
    m->in_background = !m->awaited && c->gpus && index >= c->gpus;
    pthread_mutex_lock(&group->lock);
    if (m->awaited) start_opening(m);
    pthread_mutex_unlock(&group->lock);
    // The CPU follows the GPUs. A later index is most likely a mistake, to be told at once.
    bool doubtful = index != CPU && index > c->gpus && strcmp(select, own) != 0;
    return doubtful ? wt_group_await(m, error) : WT_OK;
}

wt_status wt_group_create(wt_device *primary, const wt_device_desc *desc, wt_selects *selects,
                          wt_group **group, wt_error *error) {
    *group = NULL;
    census c;
    WT_TRY(take_census(primary, &c, error));
    for (bool all = !selects->count; all && selects->count < c.gpus; selects->count++)
        name_index(selects->items[selects->count], selects->count);
    if (selects->count < 2) return WT_OK;
    wt_group *made = *group = calloc(1, sizeof *made + selects->count * sizeof *made->members);
    if (!made) return wt_fail_memory(error);
    made->desc = *desc;
    made->desc.group.devices = ""; // the caller's text may be gone when a member opens
    made->desc.cache_directory = primary->cache_directory ? primary->cache_directory : "";
    made->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    made->opened = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    made->gpu = c.gpus ? c.own : WT_NO_GPU;
    uint32_t own = primary_entry(selects, &c);
    for (uint32_t i = 0; i < selects->count; i++)
        if (i != own) WT_TRY(start_member(made, selects->items[i], selects->items[own], &c, error));
    return WT_OK;
}

void wt_group_destroy(wt_group *group) {
    if (!group) return;
    for (wt_group_member *m = group->members; m < group->members + group->count; m++) {
        if (m->has_opener) pthread_join(m->opener, NULL);
        wt_device_destroy(m->device);
    }
    pthread_cond_destroy(&group->opened);
    pthread_mutex_destroy(&group->lock);
    free(group);
}

wt_group *wt_device_group(const wt_device *device) {
    return device->group;
}
