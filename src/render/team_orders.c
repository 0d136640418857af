// The leader's side of an order: posting it, merging its results, or taking it back.
#include "render/team_state.h"

// A late order is given as long as the primary would need for it, and this much for its transfer.
static const double GRACE_MS = 0.2, SLOW_BYTES_PER_MS = 2e6;
// With more, a picture may be smooth enough to show a sketch's rounding.
enum { MOST_SKETCHED_SAMPLES = 8 };

wt_status wt_team_record_parcel(wt_renderer *r, wt_commands *commands, const wt_bridge *bridge,
                                wt_side side, uint64_t offset, wt_parcel parcel, wt_error *error) {
    bool sketch = parcel.mode >= WT_PARCEL_PACK_SKETCH;
    uint64_t bytes = parcel.blocks * (sketch ? WT_SKETCH_BLOCK_BYTES : wt_parcel_block_bytes(r));
    parcel.address = wt_bridge_acquire(bridge, side, commands, offset, bytes);
    WT_TRY(wt_parcel_record(r, commands, parcel, error));
    wt_bridge_release(bridge, side, commands, offset, bytes);
    return WT_OK;
}

// `ms` is the GPU's time.
static wt_status run_parcel(wt_renderer *r, const wt_member *m, const wt_order *o, uint32_t mode,
                            double *ms, wt_error *error) {
    wt_parcel parcel = {.mode = mode,
                        .list = wt_stint_list(&o->stint, &r->team->list_buffer),
                        .blocks = o->stint.blocks,
                        .film_samples = r->stats.samples - r->team->unmerged,
                        .samples = o->stint.samples};
    double times[2];
    WT_TRY(wt_commands_begin(r->commands, error));
    wt_commands_timestamp(r->commands);
    WT_TRY(wt_team_record_parcel(r, r->commands, m->bridge, WT_SIDE_PRIMARY, o->offset, parcel,
                                 error));
    wt_commands_timestamp(r->commands);
    WT_TRY(wt_commands_run(r->commands, error));
    WT_TRY(wt_commands_times(r->commands, 2, times, error));
    *ms = times[1];
    return WT_OK;
}

// The member's open order, if it has only one and that stays.
static wt_order *staying_order(wt_member *m) {
    wt_order *o = wt_order_at(m, m->closed);
    return m->closed + 1 == m->posted && o->stays ? o : NULL;
}

bool wt_orders_fit(const wt_renderer *r, wt_member *m, const wt_stint *stint) {
    const wt_order *o = staying_order(m);
    if (o)
        return o->stint.first_block == stint->first_block && o->stint.blocks == stint->blocks &&
               o->stint.first_sample + o->stint.samples == stint->first_sample;
    uint32_t open = m->closed < m->posted ? wt_order_at(m, m->closed)->stint.blocks : 0;
    return (stint->blocks + open) * wt_parcel_block_bytes(r) <=
           wt_bridge_get_info(m->bridge)->bytes;
}

// Orders take turns at the bridge's two ends.
static uint64_t next_offset(const wt_member *m, const wt_order *o) {
    uint64_t room = wt_bridge_get_info(m->bridge)->bytes;
    return m->posted % 2 ? room - o->stint.blocks * o->block_bytes : 0;
}

static void hand_over(wt_member *m, wt_order order) {
    order.begun_ms = wt_now_ms();
    wt_team_lock(m->team);
    m->closed += order.inherited > 0;
    *wt_order_at(m, m->posted++) = order;
    wt_team_stir(m->team);
    wt_team_unlock(m->team);
}

// An order that takes the place of one that stayed, and adds so many samples.
static wt_order successor(const wt_renderer *r, wt_member *m, uint32_t samples) {
    const wt_order *o = staying_order(m);
    wt_order next = {.stint = o->stint,
                     .inherited = o->stint.samples,
                     .pose = o->pose,
                     .block_bytes = wt_parcel_block_bytes(r)};
    next.stint.samples += samples;
    next.offset = next_offset(m, &next);
    return next;
}

wt_status wt_orders_post(wt_renderer *r, wt_member *m, const wt_stint *stint, uint32_t enough,
                         wt_error *error) {
    wt_team *team = r->team;
    const wt_stint *held = &m->held;
    bool holds = held->film_samples == stint->film_samples &&
                 held->first_block <= stint->first_block &&
                 held->first_block + held->blocks >= stint->first_block + stint->blocks;
    wt_order order = {.stint = *stint,
                      .blends = team->blending,
                      .pose = team->pose,
                      .resumes = stint->film_samples && !holds,
                      .block_bytes = wt_parcel_block_bytes(r)};
    order.offset = next_offset(m, &order);
    if (staying_order(m)) {
        if (!staying_order(m)->shown) m->stall_ms = 0;
        order = successor(r, m, stint->samples);
    }
    // A sketch overwrites the film, so that must hold nothing that a loss would need.
    order.sketches = team->glanced && !order.blends && !order.stint.film_samples &&
                     order.stint.samples <= MOST_SKETCHED_SAMPLES && wt_parcel_can_sketch(r);
    if (order.sketches) order.block_bytes = WT_SKETCH_BLOCK_BYTES;
    bool unread = !order.blends && m->closed < m->posted;
    order.stays = order.sketches || (unread && order.stint.samples < enough);
    if (order.resumes) WT_TRY(run_parcel(r, m, &order, WT_PARCEL_PACK, &(double){0}, error));
    m->held = order.blends ? (wt_stint){0} : *stint;
    m->held.film_samples += stint->samples;
    m->slots += wt_stint_slots(stint);
    hand_over(m, order);
    return WT_OK;
}

// The primary renders all of the member's open orders itself.
static wt_status take_back(wt_renderer *r, wt_member *m, wt_error *error) {
    wt_team *team = r->team;
    for (uint64_t n = m->closed; n < m->posted; n++) wt_order_at(m, n)->revoked = true;
    m->held.blocks = 0;
    wt_roster_report(team);
    team->torn = wt_order_at(m, m->closed)->pose != team->pose;
    if (team->torn) return wt_fail(error, WT_ERROR_CANCELLED, "a part of the film is lost");
    for (; m->closed < m->posted; m->closed++) {
        const wt_order *o = wt_order_at(m, m->closed);
        wt_stint stint = o->stint;
        if (o->blends) stint.film_samples = r->stats.samples - team->unmerged;
        wt_status status = wt_stint_launch(r, &stint, &team->list_buffer, (wt_progress){0}, error);
        WT_TRY(wt_loop_land(r, status, error));
        if (o->blends) team->unmerged -= stint.samples;
        m->slots -= wt_stint_slots(&stint);
    }
    return WT_OK;
}

// Waits until `*count` has passed the order. The memory that a lost device shares is undefined.
static bool arrives(wt_renderer *r, wt_member *m, const uint64_t *count, uint64_t number) {
    const wt_order *o = wt_order_at(m, number);
    double deadline = wt_now_ms() + GRACE_MS + wt_stint_slots(&o->stint) / r->slots_per_ms;
    if (count == &m->carried)
        deadline += (double)(o->stint.blocks * o->block_bytes) / SLOW_BYTES_PER_MS;
    if (m->seat->awaited || o->pose != r->team->pose) deadline = INFINITY;
    wt_team_lock(r->team);
    while (*count <= number && wt_team_wait(r->team, deadline)) continue;
    if (*count <= number) wt_roster_measure(m, m->share.speed / 4);
    bool arrived = *count > number && !o->failed && !m->seat->lost;
    wt_team_unlock(r->team);
    return arrived;
}

wt_status wt_orders_await(wt_renderer *r, wt_member *m, double *ms, wt_error *error) {
    *ms = 0;
    if (m->closed == m->posted) return WT_OK;
    if (!arrives(r, m, &m->worked, m->posted - 1)) return take_back(r, m, error);
    const wt_order *o = wt_order_at(m, m->posted - 1);
    r->stats.rays += o->rays;
    r->stats.invalid_samples += o->invalid;
    *ms = WT_MAX(o->rendered_ms - o->begun_ms, 1e-3);
    return WT_OK;
}

// Asks for the results that have stayed with the member.
static wt_status call_in(wt_renderer *r, wt_member *m, wt_error *error) {
    if (!arrives(r, m, &m->carried, m->closed)) return take_back(r, m, error);
    hand_over(m, successor(r, m, 0));
    return WT_OK;
}

// Puts what the oldest open order has sent into the film.
static wt_status take_in(wt_renderer *r, wt_member *m, wt_error *error) {
    double start = wt_now_ms();
    if (!arrives(r, m, &m->carried, m->closed)) return take_back(r, m, error);
    m->stall_ms = wt_now_ms() - start;
    wt_order *o = wt_order_at(m, m->closed);
    uint32_t mode = o->sketches ? WT_PARCEL_UNPACK_SKETCH
                    : o->blends ? WT_PARCEL_BLEND
                                : WT_PARCEL_UNPACK;
    double ms;
    WT_TRY(run_parcel(r, m, o, mode, &ms, error));
    if (o->blends) r->team->unmerged -= o->stint.samples;
    m->share.merge_ms += ms;
    m->share.transfers++;
    o->shown = o->sketches;
    m->closed += !o->sketches;
    return WT_OK;
}

static wt_status merge_next(wt_renderer *r, wt_member *m, wt_error *error) {
    return (staying_order(m) ? call_in : take_in)(r, m, error);
}

wt_status wt_orders_merge(wt_renderer *r, bool but_latest, wt_error *error) {
    WT_FOR_MEMBERS(m, r->team) // so that they all send at once
    if (!but_latest && staying_order(m)) WT_TRY(call_in(r, m, error));
    WT_FOR_MEMBERS(m, r->team)
    while (m->closed + (but_latest && m->active) < m->posted) WT_TRY(merge_next(r, m, error));
    return WT_OK;
}

wt_status wt_orders_glance(wt_renderer *r, wt_error *error) {
    WT_FOR_MEMBERS(m, r->team) {
        const wt_order *o = staying_order(m);
        if (!o || !o->sketches)
            while (m->closed < m->posted) WT_TRY(merge_next(r, m, error));
        else if (!o->shown)
            WT_TRY(take_in(r, m, error));
    }
    return WT_OK;
}

void wt_orders_revoke(wt_team *team) {
    WT_FOR_MEMBERS(m, team) {
        for (; m->closed < m->posted; m->closed++) wt_order_at(m, m->closed)->revoked = true;
        m->held.blocks = 0;
    }
    team->unmerged = 0;
}
