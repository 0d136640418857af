#include "scene/slots.h"

#include <stdatomic.h>

void wt_list_insert(wt_link *links, uint32_t *head, uint32_t index) {
    links[index] = (wt_link){WT_NO_SLOT, *head};
    if (*head != WT_NO_SLOT) links[*head].previous = index;
    *head = index;
}

void wt_list_remove(wt_link *links, uint32_t *head, uint32_t index) {
    wt_link link = links[index];
    *(link.previous == WT_NO_SLOT ? head : &links[link.previous].next) = link.next;
    if (link.next != WT_NO_SLOT) links[link.next].previous = link.previous;
}

uint64_t wt_new_stamp(void) {
    static atomic_uint_fast64_t last;
    return atomic_fetch_add(&last, 1) + 1;
}

uint32_t wt_new_generation(void) {
    static atomic_uint last;
    uint32_t generation = 0;
    while (!generation) generation = atomic_fetch_add(&last, 1) + 1;
    return generation;
}

uint32_t wt_slots_next(wt_slots *slots) {
    size_t count = slots->all.count;
    if (slots->living < count) return slots->order.items[slots->living];
    bool room = wt_array_reserve(&slots->all, count + 1) &&
                wt_array_reserve(&slots->order, count + 1) &&
                wt_array_reserve(&slots->edits, count + 1);
    return room ? (uint32_t)count : WT_NO_SLOT;
}

void wt_slots_take(wt_slots *slots, uint32_t first_generation) {
    uint32_t position = slots->living++;
    if (position < slots->all.count) {
        slots->all.items[slots->order.items[position]].generation = wt_new_generation();
        return;
    }
    if (!position) slots->last_edited = WT_NO_SLOT;
    slots->all.items[position] =
        (wt_slot){.generation = first_generation, .position = position, .first_user = WT_NO_SLOT};
    slots->order.items[position] = position;
    slots->all.count = slots->order.count = slots->edits.count = slots->living;
    wt_list_insert(slots->edits.items, &slots->last_edited, position);
}

void wt_slots_vacate(wt_slots *slots, uint32_t index) {
    wt_slot *slot = &slots->all.items[index];
    uint32_t last = slots->order.items[--slots->living];
    slots->order.items[slot->position] = last;
    slots->all.items[last].position = slot->position;
    slots->order.items[slots->living] = index;
    slot->position = slots->living;
    slot->generation = 0;
}

void wt_slots_note_edit(wt_slots *slots, uint32_t index, uint64_t stamp) {
    slots->all.items[index].stamp = stamp;
    wt_list_remove(slots->edits.items, &slots->last_edited, index);
    wt_list_insert(slots->edits.items, &slots->last_edited, index);
}

void wt_slots_release(wt_slots *slots) {
    free(slots->all.items);
    free(slots->order.items);
    free(slots->edits.items);
    *slots = (wt_slots){0};
}
