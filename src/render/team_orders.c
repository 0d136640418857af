// The leader's side of an order: posting it, merging its results, or taking it back.
#include "render/team_state.h"

// A late order is given as long as the primary would need for it, and this much for its transfer.
static const double GRACE_MS = 0.2, SLOW_BYTES_PER_MS = 2e6;

wt_status wt_team_record_parcel(wt_renderer *r, wt_commands *commands, const wt_bridge *bridge,
                                wt_side side, uint64_t offset, wt_parcel parcel, wt_error *error) {
    uint64_t bytes = parcel.blocks * wt_parcel_block_bytes(r);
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

bool wt_orders_fit(const wt_renderer *r, wt_member *m, uint32_t blocks) {
    if (m->closed < m->posted) blocks += wt_order_at(m, m->closed)->stint.blocks;
    return blocks * wt_parcel_block_bytes(r) <= wt_bridge_get_info(m->bridge)->bytes;
}

wt_status wt_orders_post(wt_renderer *r, wt_member *m, const wt_stint *stint, wt_error *error) {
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
    // Orders take turns at the bridge's two ends.
    if (m->posted % 2)
        order.offset = wt_bridge_get_info(m->bridge)->bytes - stint->blocks * order.block_bytes;
    if (order.resumes) WT_TRY(run_parcel(r, m, &order, WT_PARCEL_PACK, &(double){0}, error));
    m->held = order.blends ? (wt_stint){0} : *stint;
    m->held.film_samples += stint->samples;
    m->slots += wt_stint_slots(stint);
    order.begun_ms = wt_now_ms();
    wt_team_lock(team);
    *wt_order_at(m, m->posted++) = order;
    wt_team_stir(team);
    wt_team_unlock(team);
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

static wt_status merge_next(wt_renderer *r, wt_member *m, wt_error *error) {
    double start = wt_now_ms();
    if (!arrives(r, m, &m->carried, m->closed)) return take_back(r, m, error);
    m->stall_ms = wt_now_ms() - start;
    const wt_order *o = wt_order_at(m, m->closed);
    double ms;
    WT_TRY(run_parcel(r, m, o, o->blends ? WT_PARCEL_BLEND : WT_PARCEL_UNPACK, &ms, error));
    if (o->blends) r->team->unmerged -= o->stint.samples;
    m->share.merge_ms += ms;
    m->share.transfers++;
    m->closed++;
    return WT_OK;
}

wt_status wt_orders_merge(wt_renderer *r, bool but_latest, wt_error *error) {
    WT_FOR_MEMBERS(m, r->team)
    while (m->closed + (but_latest && m->active) < m->posted) WT_TRY(merge_next(r, m, error));
    return WT_OK;
}

void wt_orders_revoke(wt_team *team) {
    WT_FOR_MEMBERS(m, team) {
        for (; m->closed < m->posted; m->closed++) wt_order_at(m, m->closed)->revoked = true;
        m->held.blocks = 0;
    }
    team->unmerged = 0;
}
