// Messages between a cluster's ranks, outside a shift.
#ifndef WT_JOB_CLUSTER_H
#define WT_JOB_CLUSTER_H

#include "job/mpi_module.h"
#include "wavetrace/cluster.h"

enum { WT_TAG_DATA, WT_TAG_REQUEST, WT_TAG_NOTE, WT_TAG_ANSWER };

struct wt_cluster {
    const wt_mpi_module *mpi;
    wt_mpi_place place;
    char device[16];
};

// MPI's own waits spin. This sleeps a little longer each time, from `*microseconds` = 0.
void wt_cluster_nap(uint32_t *microseconds);

// Both ends give the same size, which may be any.
void wt_cluster_send(const wt_cluster *cluster, uint32_t rank, int tag, const void *data,
                     size_t bytes);
void wt_cluster_receive(const wt_cluster *cluster, uint32_t rank, int tag, void *data,
                        size_t bytes);

// Every rank calls these. A null cluster does nothing.

// Copies rank 0's bytes to the others.
void wt_cluster_broadcast(const wt_cluster *cluster, void *data, size_t bytes);
// Whether this rank's value is rank 0's.
bool wt_cluster_agrees(const wt_cluster *cluster, uint64_t value);

// The ranks form a binomial tree under rank 0. Children are numbered from 0, and are 0 past the
// last.
uint32_t wt_cluster_parent(const wt_cluster *cluster);
uint32_t wt_cluster_child(const wt_cluster *cluster, uint32_t index);

#endif
