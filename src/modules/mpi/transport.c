// The MPI module: the few calls that a cluster makes, on a communicator of its own.
#include "job/mpi_module.h"

#include <mpi.h>

static MPI_Comm world;
static int started_elsewhere;

static const char *start(wt_mpi_place *place) {
    int finalised, level;
    MPI_Finalized(&finalised);
    if (finalised) return "MPI has been finalised, and cannot start again";
    MPI_Initialized(&started_elsewhere);
    if (started_elsewhere)
        MPI_Query_thread(&level);
    else if (MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level) != MPI_SUCCESS)
        return "MPI did not start";
    if (level < MPI_THREAD_SERIALIZED) return "MPI runs without MPI_THREAD_SERIALIZED";
    MPI_Comm_dup(MPI_COMM_WORLD, &world);
    MPI_Comm_set_errhandler(world, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(world, &place->rank);
    MPI_Comm_size(world, &place->size);
    MPI_Comm machine;
    MPI_Comm_split_type(world, MPI_COMM_TYPE_SHARED, place->rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &place->local_rank);
    MPI_Comm_free(&machine);
    return NULL;
}

static void finish(void) {
    MPI_Comm_free(&world);
    if (!started_elsewhere) MPI_Finalize();
}

static void abort_all(int exit_status) {
    MPI_Abort(world, exit_status);
}

static void send_bytes(int rank, int tag, const void *data, size_t bytes) {
    MPI_Send(data, (int)bytes, MPI_BYTE, rank, tag, world);
}

static bool probe(int *rank, int tag, size_t *bytes) {
    int found, count;
    MPI_Status status;
    MPI_Iprobe(*rank == WT_ANY_RANK ? MPI_ANY_SOURCE : *rank, tag, world, &found, &status);
    if (!found) return false;
    MPI_Get_count(&status, MPI_BYTE, &count);
    *rank = status.MPI_SOURCE;
    *bytes = (size_t)count;
    return true;
}

static void receive_bytes(int rank, int tag, void *data, size_t bytes) {
    MPI_Recv(data, (int)bytes, MPI_BYTE, rank, tag, world, MPI_STATUS_IGNORE);
}

__attribute__((visibility("default")))
const wt_mpi_module wt_mpi = {start, finish, abort_all, send_bytes, probe, receive_bytes};
