// A round: the devices share some samples by their speeds, which the round measures again.
//
// A clock deals the tiles. That cannot change the picture, since a tile that changes hands takes
// its sums along, and its samples are still added in their order.
#include "render/team_state.h"

enum {
    TILE_ROUND_SUBMISSIONS = 5,
    SAMPLE_ROUND_SUBMISSIONS = 10, // longer, since only whole samples can even it out
    LEAST_TILES_EACH = 16,
    LEAST_SENT_SAMPLES = 8 // while nobody reads the film
};

// The primary's stint, then one for each member.
typedef struct deal {
    uint32_t samples, longest; // of this round, and of one that no call cuts short
    double speed;              // of all together
    uint32_t devices;
    wt_stint own, stints[WT_MAX_DEVICES];
} deal;

wt_status wt_round_update_list(wt_renderer *r, wt_error *error) {
    wt_team *team = r->team;
    if (team->listed_for.blocks.x == r->tiles.blocks.x &&
        team->listed_for.blocks.y == r->tiles.blocks.y &&
        team->listed_for.going == r->adaptive.cells.sums.going)
        return WT_OK;
    team->listed_for.blocks.x = 0;
    wt_team_lock(team);
    bool made = wt_tile_list_make(&team->list, r);
    team->list_version++;
    wt_team_unlock(team);
    WT_FOR_MEMBERS(m, team) m->held.blocks = 0;
    if (!made) return wt_fail_memory(error);
    WT_TRY(wt_tile_list_upload(&team->list, r->device, &team->list_buffer, error));
    team->listed_for.blocks = r->tiles.blocks;
    team->listed_for.going = r->adaptive.cells.sums.going;
    return WT_OK;
}

static bool splits_samples(const wt_renderer *r, uint32_t most, uint32_t devices) {
    const wt_team *team = r->team;
    if (wt_team_needs_whole_pictures(r)) return true;
    if (most < 2 || team->desc.split == WT_SPLIT_TILE) return false;
    // With tiles, each device would trace every photon.
    bool better =
        r->photons.room || team->list.count < (size_t)LEAST_TILES_EACH * WT_TILE_BLOCKS * devices;
    return team->desc.split == WT_SPLIT_SAMPLE || (better && most >= devices);
}

// The first rounds are short, until the primary has learnt how much a submission holds.
static uint32_t longest_round(const wt_renderer *r, const deal *d, bool blending) {
    double slots = (double)r->submission_slots * d->speed *
                   (blending ? SAMPLE_ROUND_SUBMISSIONS : TILE_ROUND_SUBMISSIONS);
    double samples =
        WT_MAX(slots / WT_BLOCK_SLOTS / (double)r->team->list.count, blending ? d->devices : 1);
    return (uint32_t)WT_MIN(samples, UINT32_MAX);
}

static void deal_samples(const wt_renderer *r, deal *d) {
    const wt_team *team = r->team;
    uint32_t start = d->own.first_sample, waiting = d->devices - 1;
    double speed = 1;
    wt_stint *last = &d->own;
    for (uint32_t i = 0; i < team->count; i++) {
        const wt_member *m = &team->members[i];
        if (!m->active) continue;
        // The primary takes at least one, and so does a member that is waited for, if it can.
        uint32_t given = last->first_sample - start,
                 left = d->samples - WT_MIN(waiting, d->samples);
        uint32_t cut = (uint32_t)lround(d->samples * speed / d->speed);
        if (m->seat->awaited) cut = WT_MAX(WT_MIN(cut, left), given + 1);
        cut = WT_MIN(WT_MAX(cut, WT_MAX(given, 1)), d->samples);
        last->samples = cut - given;
        last = &d->stints[i];
        *last = (wt_stint){0, d->own.blocks, start + cut, d->samples - cut, 0};
        speed += m->share.speed;
        waiting--;
    }
}

static void deal_tiles(const wt_renderer *r, deal *d) {
    const wt_team *team = r->team;
    const wt_stint whole = d->own;
    uint32_t waiting = d->devices - 1;
    double speed = 1;
    wt_stint *last = &d->own;
    for (uint32_t i = 0; i < team->count; i++) {
        if (!team->members[i].active) continue;
        // The nearest tile's start that leaves each device one, if there are enough.
        double wanted = WT_MIN(whole.blocks * speed / d->speed - WT_TILE_BLOCKS / 2.0,
                               whole.blocks - (waiting + 1.0) * WT_TILE_BLOCKS + 1);
        uint32_t cut =
            wt_tile_list_cut(&team->list, (uint32_t)WT_MAX(wanted, last->first_block + 1));
        last->blocks = cut - last->first_block;
        last = &d->stints[i];
        *last = whole;
        last->first_block = cut;
        last->blocks = whole.blocks - cut;
        speed += team->members[i].share.speed;
        waiting--;
    }
}

// Moving tiles costs two transfers that nothing overlaps. So they stay where they are until that
// has cost several times as much.
static bool keep_tiles(wt_renderer *r, deal *d) {
    wt_team *team = r->team;
    uint32_t end = (uint32_t)team->list.count;
    double slowest = 0, cost_ms = 0.5;
    bool in_turns = true; // then any split is as good
    for (uint32_t i = team->count; i-- > 0;) {
        const wt_member *m = &team->members[i];
        if (!m->active) continue;
        if (!m->held.blocks || m->held.film_samples != r->stats.samples ||
            m->held.first_block + m->held.blocks != end)
            return false;
        end = m->held.first_block;
        in_turns &= wt_member_shares_gpu(m);
        slowest = WT_MAX(slowest, m->held.blocks / m->share.speed);
        wt_team_lock(team);
        cost_ms += 4 * m->share.transfer_ms / WT_MAX(m->share.transfers, 1);
        wt_team_unlock(team);
    }
    double excess = WT_MAX(slowest, end) - (double)team->list.count / d->speed;
    if (!in_turns) team->debt_ms += excess * WT_BLOCK_SLOTS * d->samples / r->slots_per_ms;
    if (team->debt_ms > 2 * cost_ms) return false;
    d->own.blocks = end;
    for (uint32_t i = 0; i < team->count; i++) {
        d->stints[i].first_block = team->members[i].held.first_block;
        d->stints[i].blocks = team->members[i].active ? team->members[i].held.blocks : 0;
    }
    return true;
}

static wt_status plan(wt_renderer *r, uint32_t most, deal *d, wt_error *error) {
    wt_team *team = r->team;
    bool settle = false;
    *d = (deal){.speed = 1, .devices = 1};
    WT_FOR_MEMBERS(m, team) {
        d->speed += m->active ? m->share.speed : 0;
        d->devices += m->active;
        settle |= !m->active && m->closed < m->posted;
    }
    bool blending = splits_samples(r, most, d->devices);
    d->longest = longest_round(r, d, blending);
    d->samples = d->longest * 1.5 > most ? most : d->longest;
    d->own = (wt_stint){0, (uint32_t)team->list.count, wt_renderer_next_index(r), d->samples,
                        r->stats.samples};
    if (blending) {
        deal_samples(r, d);
    } else {
        deal_tiles(r, d);
        bool kept = !settle && keep_tiles(r, d);
        if (!kept) team->debt_ms = 0;
        settle |= !kept;
    }
    settle |= blending != team->blending;
    WT_FOR_MEMBERS(m, team) {
        const wt_stint *stint = &d->stints[m - team->members];
        m->active &= stint->blocks && stint->samples;
        settle |= m->active && !wt_orders_fit(r, m, stint);
    }
    if (settle) WT_TRY(wt_orders_merge(r, false, error));
    team->blending = blending;
    d->own.film_samples -= team->unmerged;
    return WT_OK;
}

typedef struct reporter {
    wt_progress progress;
    double samples;
} reporter;

// A round is never left half done, so the answer is the caller's to note.
static bool report(void *user, double fraction) {
    const reporter *r = user;
    r->progress.report(r->progress.user, fraction * r->samples);
    return true;
}

wt_status wt_round_run(wt_renderer *r, uint32_t most, wt_progress progress, wt_error *error) {
    wt_team *team = r->team;
    // If each round's picture is read, the transfer is part of a member's time.
    bool read_each = true;
    WT_FOR_MEMBERS(m, team) read_each &= m->closed == m->posted;
    double begun = wt_now_ms(), render_ms = r->stats.render_ms;
    deal d;
    WT_TRY(plan(r, most, &d, error));
    uint32_t enough = WT_MAX(d.longest, LEAST_SENT_SAMPLES);
    WT_FOR_MEMBERS(m, team)
    if (m->active) WT_TRY(wt_orders_post(r, m, &d.stints[m - team->members], enough, error));
    r->stats.samples += d.samples;
    if (team->blending) team->unmerged += d.samples - d.own.samples;

    wt_team_lock(team);
    while (wt_team_occupies(team, team->members + team->count, team->gpu))
        wt_team_wait(team, INFINITY);
    wt_team_unlock(team);
    double start = wt_now_ms();
    wt_status status =
        wt_stint_launch(r, &d.own, &team->list_buffer,
                        (wt_progress){report, &(reporter){progress, d.samples}}, error);
    WT_TRY(wt_loop_land(r, status, error));
    double rate = wt_stint_slots(&d.own) / (wt_now_ms() - start);
    WT_TRY(wt_orders_merge(r, true, error));
    WT_FOR_MEMBERS(m, team) {
        double ms = 0;
        if (m->active) WT_TRY(wt_orders_await(r, m, &ms, error));
        if (ms == 0) continue;
        wt_team_lock(team);
        // On one GPU, the transfer hides behind the primary's turn.
        if (!wt_member_shares_gpu(m)) ms += read_each ? m->lag_ms : m->stall_ms;
        wt_roster_measure(m, wt_stint_slots(&d.stints[m - team->members]) / ms / rate);
        wt_team_unlock(team);
    }
    r->stats.render_ms = render_ms + wt_now_ms() - begun;
    return WT_OK;
}
