// The bookkeeping behind one kind of id: which slots are taken, who uses them, and what changed.
#ifndef WT_SCENE_SLOTS_H
#define WT_SCENE_SLOTS_H

#include "base/memory.h"

#include <stdint.h>

#define WT_NO_SLOT UINT32_MAX

typedef struct wt_link {
    uint32_t previous, next; // WT_NO_SLOT at either end
} wt_link;

// Lists whose members are indices into `links`, and whose first member is `*head`.
void wt_list_insert(wt_link *links, uint32_t *head, uint32_t index);
void wt_list_remove(wt_link *links, uint32_t *head, uint32_t index);

typedef struct wt_slot {
    uint64_t stamp;      // of its last edit; removal is one
    uint32_t generation; // of its id; 0 if it is empty
    uint32_t position;   // in `order`
    uint32_t users;      // references from other objects
    uint32_t first_user; // of a mesh or material: the head of its list of instances
} wt_slot;

// Starts zeroed.
typedef struct wt_slots {
    WT_ARRAY(wt_slot) all;
    WT_ARRAY(uint32_t) order; // the `living` slots, then the empty ones
    uint32_t living;
    WT_ARRAY(wt_link) edits; // every slot, from the last edited back
    uint32_t last_edited;
} wt_slots;

// A number that no other edit in the process has, and above all earlier ones.
uint64_t wt_new_stamp(void);
// Never 0, and not repeated for 2^32 calls.
uint32_t wt_new_generation(void);

// The slot that wt_slots_take would give, for which it makes room. WT_NO_SLOT if memory runs out.
uint32_t wt_slots_next(wt_slots *slots);
// A slot's first object gets `first_generation`.
void wt_slots_take(wt_slots *slots, uint32_t first_generation);
void wt_slots_vacate(wt_slots *slots, uint32_t index);
void wt_slots_note_edit(wt_slots *slots, uint32_t index, uint64_t stamp);
void wt_slots_release(wt_slots *slots);

static inline bool wt_slots_hold(const wt_slots *slots, uint32_t index, uint32_t generation) {
    return generation && index < slots->all.count &&
           slots->all.items[index].generation == generation;
}

// Visits each slot that has been edited after `since`, once, the latest first.
#define WT_FOR_EDITED(index, slots, since)                                                         \
    for (uint32_t index = (slots)->all.count ? (slots)->last_edited : WT_NO_SLOT;                  \
         index != WT_NO_SLOT && (slots)->all.items[index].stamp > (since);                         \
         index = (slots)->edits.items[index].next)

#endif
