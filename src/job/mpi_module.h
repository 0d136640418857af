// What the optional MPI module offers: messages of bytes between ranks, for one thread at a time.
#ifndef WT_JOB_MPI_MODULE_H
#define WT_JOB_MPI_MODULE_H

#include <stdbool.h>
#include <stddef.h>

enum { WT_ANY_RANK = -1 };

typedef struct wt_mpi_place {
    int rank, size;
    int local_rank; // among the ranks of this machine
} wt_mpi_place;

typedef struct wt_mpi_module {
    // Returns null, or why it failed.
    const char *(*start)(wt_mpi_place *place);
    void (*finish)(void);
    void (*abort)(int exit_status);
    // A message holds less than 2 GiB.
    void (*send)(int rank, int tag, const void *data, size_t bytes);
    // Returns at once. If a message waits, gives its sender and size.
    bool (*probe)(int *rank, int tag, size_t *bytes);
    void (*receive)(int rank, int tag, void *data, size_t bytes);
} wt_mpi_module;

#endif
