// Several processes, started by mpirun or srun, that share a job or a batch.
//
// Every rank joins, puts the cluster in its options, and makes the same calls of wavetrace/job.h or
// wavetrace/batch.h. Rank 0 gets the figures of all.
#ifndef WAVETRACE_CLUSTER_H
#define WAVETRACE_CLUSTER_H

#include "wavetrace/status.h"

typedef struct wt_cluster wt_cluster;

// Loads MPI, and starts it unless the program has done so with at least MPI_THREAD_SERIALIZED. In
// that case the program makes no MPI call during one of wavetrace's. A failure of MPI itself ends
// every rank.
WT_API wt_status wt_cluster_join(wt_cluster **cluster, wt_error *error);
// Waits for the other ranks. Finalises MPI if joining started it.
WT_API void wt_cluster_leave(wt_cluster *cluster);
// Ends every rank. Call it when one fails, or the others will wait for it.
WT_API void wt_cluster_abort(wt_cluster *cluster, int exit_status);

// A null cluster is one process.
WT_API uint32_t wt_cluster_rank(const wt_cluster *cluster);
WT_API uint32_t wt_cluster_size(const wt_cluster *cluster);

// What this rank should give wt_device_desc's `select`: the ranks of a machine take its best GPUs
// in turn. The text lasts as long as the cluster, and is null if there is no choice to make.
WT_API wt_status wt_cluster_choose_device(wt_cluster *cluster, const char **select,
                                          wt_error *error);

#endif
