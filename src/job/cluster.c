#include "job/cluster.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/module.h"
#include "base/vector.h"
#include "wavetrace/device.h"

#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { MESSAGE_BYTES = 1 << 30, LONGEST_NAP_MICROSECONDS = 500, MOST_DEVICES = 64 };

// An abort drops the output that the launcher has not passed on yet, such as its cause.
enum { LAST_WORDS_MICROSECONDS = 500000 };

static atomic_bool joined;

static wt_status start(wt_cluster *cluster, wt_error *error) {
    void *module;
    WT_TRY(wt_module_symbol("mpi", "wt_mpi", &module, error));
    cluster->mpi = module;
    const char *fault = cluster->mpi->start(&cluster->place);
    return fault ? wt_fail(error, WT_ERROR_UNSUPPORTED, "%s", fault) : WT_OK;
}

wt_status wt_cluster_join(wt_cluster **cluster, wt_error *error) {
    *cluster = NULL;
    if (atomic_exchange(&joined, true))
        return wt_fail(error, WT_ERROR_INVALID_ARGUMENT, "this process is in a cluster already");
    wt_cluster *made = calloc(1, sizeof *made);
    wt_status status = made ? start(made, error) : wt_fail_memory(error);
    joined = status == WT_OK;
    if (status == WT_OK)
        *cluster = made;
    else
        free(made);
    return status;
}

void wt_cluster_leave(wt_cluster *cluster) {
    if (!cluster) return;
    wt_cluster_agrees(cluster, 0); // so that the others sleep while rank 0 writes its files
    cluster->mpi->finish();
    free(cluster);
    joined = false;
}

void wt_cluster_abort(wt_cluster *cluster, int exit_status) {
    if (wt_cluster_size(cluster) == 1) return;
    usleep(LAST_WORDS_MICROSECONDS);
    cluster->mpi->abort(exit_status);
}

uint32_t wt_cluster_rank(const wt_cluster *cluster) {
    return cluster ? (uint32_t)cluster->place.rank : 0;
}

uint32_t wt_cluster_size(const wt_cluster *cluster) {
    return cluster ? (uint32_t)cluster->place.size : 1;
}

wt_status wt_cluster_choose_device(wt_cluster *cluster, const char **select, wt_error *error) {
    *select = NULL;
    if (!cluster || cluster->place.local_rank == 0) return WT_OK;
    wt_device_info devices[MOST_DEVICES];
    uint32_t count, alike = 0;
    WT_TRY(wt_device_list(devices, MOST_DEVICES, &count, error));
    while (alike < WT_MIN(count, MOST_DEVICES) && devices[alike].type == devices[0].type &&
           !*devices[alike].lacks)
        alike++;
    if (alike < 2) return WT_OK;
    snprintf(cluster->device, sizeof cluster->device, "%u",
             (uint32_t)cluster->place.local_rank % alike);
    *select = cluster->device;
    return WT_OK;
}

void wt_cluster_nap(uint32_t *microseconds) {
    *microseconds = WT_MIN(*microseconds + 20, LONGEST_NAP_MICROSECONDS);
    usleep(*microseconds);
}

void wt_cluster_send(const wt_cluster *cluster, uint32_t rank, int tag, const void *data,
                     size_t bytes) {
    for (size_t done = 0; done < bytes; done += MESSAGE_BYTES)
        cluster->mpi->send((int)rank, tag, (const char *)data + done,
                           WT_MIN(bytes - done, MESSAGE_BYTES));
}

void wt_cluster_receive(const wt_cluster *cluster, uint32_t rank, int tag, void *data,
                        size_t bytes) {
    for (size_t done = 0, part; done < bytes; done += part) {
        int sender = (int)rank;
        for (uint32_t nap = 0; !cluster->mpi->probe(&sender, tag, &part);) wt_cluster_nap(&nap);
        cluster->mpi->receive(sender, tag, (char *)data + done, WT_MIN(bytes - done, part));
    }
}

uint32_t wt_cluster_parent(const wt_cluster *cluster) {
    uint32_t rank = wt_cluster_rank(cluster);
    return rank & (rank - 1);
}

uint32_t wt_cluster_child(const wt_cluster *cluster, uint32_t index) {
    uint64_t rank = wt_cluster_rank(cluster), step = 1ull << index;
    bool exists = rank % (2 * step) == 0 && rank + step < wt_cluster_size(cluster);
    return exists ? (uint32_t)(rank + step) : 0;
}

void wt_cluster_broadcast(const wt_cluster *cluster, void *data, size_t bytes) {
    if (wt_cluster_rank(cluster))
        wt_cluster_receive(cluster, wt_cluster_parent(cluster), WT_TAG_DATA, data, bytes);
    for (uint32_t i = 0, child; (child = wt_cluster_child(cluster, i)); i++)
        wt_cluster_send(cluster, child, WT_TAG_DATA, data, bytes);
}

bool wt_cluster_agrees(const wt_cluster *cluster, uint64_t value) {
    uint64_t first = value;
    wt_cluster_broadcast(cluster, &first, sizeof first);
    return first == value;
}
