#include "accel/shelf.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"

wt_shelf wt_shelf_make(uint32_t users) {
    return (wt_shelf){PTHREAD_MUTEX_INITIALIZER, .users = users};
}

static uint64_t key_of(uint64_t version, const wt_accel_input *input) {
    uint64_t key =
        wt_hash_word(version, (uint64_t)input->opaque_count << 32 | input->filtered_count);
    key = wt_hash_bytes(key, input->placed, input->placed_count * sizeof *input->placed);
    key =
        wt_hash_bytes(key, input->motion.loose, input->motion.loose_count * sizeof *input->placed);
    for (uint32_t i = 0; i < input->prototype_count; i++) {
        const wt_prototype *p = &input->prototypes[i];
        key = wt_hash_word(key, (uint64_t)p->first_triangle << 32 | p->triangle_count);
        key = wt_hash_word(key, 2 * p->filtered + (p->deforming_indices != NULL));
    }
    return key;
}

static bool copy(const wt_bvh *from, const wt_accel_input *input, wt_bvh *to) {
    *to = *from;
    to->nodes = wt_duplicate(from->nodes, from->node_count, 8 * sizeof *from->nodes);
    to->leaves = wt_duplicate(from->leaves, from->leaf_count, sizeof *from->leaves);
    to->prototypes =
        wt_duplicate(from->prototypes, input->prototype_count, sizeof *from->prototypes);
    if (to->nodes && to->leaves && to->prototypes) return true;
    wt_bvh_release(to);
    return false;
}

// The last user takes the trees themselves.
static bool serve(wt_shelf *shelf, const wt_accel_input *input, wt_bvh *bvh) {
    if (++shelf->served < shelf->users) return copy(&shelf->bvh, input, bvh);
    *bvh = shelf->bvh;
    shelf->bvh = (wt_bvh){0};
    return true;
}

wt_status wt_shelf_build(wt_shelf *shelf, uint64_t version, const wt_accel_input *input,
                         wt_bvh *bvh, wt_error *error) {
    if (!shelf) return wt_bvh_build(input, bvh, error);
    uint64_t key = key_of(version, input);
    wt_status status = WT_OK;
    pthread_mutex_lock(&shelf->lock); // the others wait here while the first one builds
    if (!shelf->bvh.nodes || shelf->key != key) {
        wt_bvh_release(&shelf->bvh);
        status = wt_bvh_build(input, &shelf->bvh, error);
        shelf->key = key;
        shelf->served = 0;
    }
    if (status == WT_OK && !serve(shelf, input, bvh)) status = wt_fail_memory(error);
    pthread_mutex_unlock(&shelf->lock);
    return status;
}

void wt_shelf_release(wt_shelf *shelf) {
    wt_bvh_release(&shelf->bvh);
    pthread_mutex_destroy(&shelf->lock);
}
