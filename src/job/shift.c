#include "job/shift.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/vector.h"

typedef struct request {
    uint64_t most;
    bool close, cancel, leave;
} request;

typedef struct answer {
    wt_range range;
    wt_shift_state state;
} answer;

static bool leads(const wt_shift *shift) {
    return wt_cluster_rank(shift->cluster) == 0;
}

static answer decide(wt_shift *shift, request asked) {
    wt_shift_state *state = &shift->state;
    if (asked.close) state->end = state->next;
    state->cancelled |= asked.cancel;
    uint64_t fair = wt_divide_up(state->end - state->next, 2ull * wt_cluster_size(shift->cluster));
    wt_range range = {state->next, WT_MIN(asked.most, fair)};
    state->next += range.count;
    return (answer){range, *state};
}

static answer ask(wt_shift *shift, request asked) {
    answer told;
    pthread_mutex_lock(&shift->lock);
    if (leads(shift)) {
        told = decide(shift, asked);
    } else {
        wt_cluster_send(shift->cluster, 0, WT_TAG_REQUEST, &asked, sizeof asked);
        wt_cluster_receive(shift->cluster, 0, WT_TAG_ANSWER, &told, sizeof told);
    }
    pthread_mutex_unlock(&shift->lock);
    return told;
}

// A note is acknowledged once it is heard, so that no rank leaves with one on its way.
static bool serve_note(wt_shift *shift) {
    const wt_cluster *cluster = shift->cluster;
    int rank = WT_ANY_RANK;
    size_t bytes;
    if (!cluster->mpi->probe(&rank, WT_TAG_NOTE, &bytes)) return false;
    void *note = malloc(bytes);
    if (!note) return false; // it waits until there is room
    cluster->mpi->receive(rank, WT_TAG_NOTE, note, bytes);
    wt_shift_tell(shift, note, bytes);
    free(note);
    wt_cluster_send(cluster, (uint32_t)rank, WT_TAG_ANSWER, "", 1);
    return true;
}

static bool serve_request(wt_shift *shift, uint32_t *present) {
    const wt_cluster *cluster = shift->cluster;
    int rank = WT_ANY_RANK;
    size_t bytes;
    if (!cluster->mpi->probe(&rank, WT_TAG_REQUEST, &bytes)) return false;
    request asked;
    cluster->mpi->receive(rank, WT_TAG_REQUEST, &asked, sizeof asked);
    answer told = ask(shift, asked);
    wt_cluster_send(cluster, (uint32_t)rank, WT_TAG_ANSWER, &told, sizeof told);
    *present -= asked.leave;
    return true;
}

static void *serve(void *argument) {
    wt_shift *shift = argument;
    for (uint32_t present = wt_cluster_size(shift->cluster) - 1, nap = 0; present;) {
        if (serve_request(shift, &present) || serve_note(shift))
            nap = 0;
        else
            wt_cluster_nap(&nap);
    }
    return NULL;
}

static bool serves(const wt_shift *shift) {
    return leads(shift) && wt_cluster_size(shift->cluster) > 1;
}

wt_status wt_shift_begin(wt_shift *shift, const wt_cluster *cluster, wt_range work,
                         wt_listener listener, wt_error *error) {
    *shift = (wt_shift){.cluster = cluster,
                        .listener = listener,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .state = {.next = work.first, .end = work.first + work.count}};
    if (!serves(shift) || pthread_create(&shift->server, NULL, serve, shift) == 0) return WT_OK;
    return wt_fail(error, WT_ERROR_OUT_OF_MEMORY, "cannot start a thread");
}

wt_shift_state wt_shift_end(wt_shift *shift) {
    if (serves(shift)) pthread_join(shift->server, NULL);
    if (!leads(shift)) ask(shift, (request){.leave = true});
    wt_cluster_broadcast(shift->cluster, &shift->state, sizeof shift->state);
    return shift->state;
}

wt_range wt_shift_take(wt_shift *shift, uint64_t most) {
    return ask(shift, (request){.most = most}).range;
}

void wt_shift_close(wt_shift *shift, bool cancelled) {
    ask(shift, (request){.close = true, .cancel = cancelled});
}

void wt_shift_tell(wt_shift *shift, const void *note, size_t bytes) {
    pthread_mutex_lock(&shift->lock);
    if (leads(shift)) {
        shift->listener.hear(shift->listener.user, note, bytes);
    } else {
        char heard;
        wt_cluster_send(shift->cluster, 0, WT_TAG_NOTE, note, bytes);
        wt_cluster_receive(shift->cluster, 0, WT_TAG_ANSWER, &heard, 1);
    }
    pthread_mutex_unlock(&shift->lock);
}

void wt_shift_publish(wt_shift *shift, float value) {
    pthread_mutex_lock(&shift->lock);
    shift->state.published = true;
    shift->state.value = value;
    pthread_mutex_unlock(&shift->lock);
}

bool wt_shift_await(wt_shift *shift, float *value) {
    for (uint32_t nap = 0;; wt_cluster_nap(&nap)) {
        wt_shift_state state = ask(shift, (request){0}).state;
        *value = state.value;
        if (state.published || state.cancelled) return state.published;
    }
}
