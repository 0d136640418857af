// A further device's two threads. Their tasks are entered and left with the team's lock held.
#include "base/parallel.h"
#include "render/team_state.h"

#include <stdio.h>

enum { PROBE_SAMPLES = 64 };
static const double PROBE_MS = 15;

static void note_fault(wt_member *m, wt_status status, const wt_error *fault) {
    if (status == WT_OK || status == WT_ERROR_CANCELLED || m->fault.status != WT_OK) return;
    m->fault = *fault;
    m->fault.status = status;
    if (status == WT_ERROR_DEVICE) m->seat->lost = true;
}

static wt_status attach(wt_member *m, wt_error *error) {
    WT_TRY(wt_group_await(m->seat, error));
    WT_TRY(wt_device_share(m->seat->device, &m->device, error));
    for (size_t order = 0; order < WT_OPEN_ORDERS; order++)
        for (size_t piece = 0; piece < WT_MAX_PIECES; piece++)
            WT_TRY(wt_commands_create(m->device, &m->packs[order][piece], error));
    WT_TRY(wt_renderer_create(m->device, &m->renderer, error));
    m->renderer->takes_stints = true;
    if (m->seat->awaited) m->renderer->shelf = &m->team->shelf;
    return WT_OK;
}

// Room for two rounds' results, as long as the member has not much more than half of the tiles.
static uint64_t bridge_bytes(const wt_member *m) {
    const wt_renderer *r = m->renderer;
    uint64_t picture = (uint64_t)r->tiles.blocks.x * r->tiles.blocks.y * wt_parcel_block_bytes(r);
    bool samples = m->team->desc.split == WT_SPLIT_SAMPLE || r->photons.room ||
                   wt_team_needs_whole_pictures(r);
    uint64_t roomy = samples ? 2 * picture : m->team->count > 1 ? picture : picture + picture / 4;
    return roomy < wt_device_get_traits(m->device).largest_buffer_bytes / 2 ? roomy : picture;
}

static void follow_change(wt_member *m) {
    wt_change change = m->change;
    wt_error fault;
    bool copied = wt_mirror_take(&m->mirror, &m->pending);
    m->has_change = false;
    if (!m->renderer->committed) {
        m->out_of_step = change.kind != WT_CHANGE_COMMIT;
        change.kind = WT_CHANGE_COMMIT;
    }
    m->fault.status = WT_OK;
    wt_team_unlock(m->team);
    if (change.kind == WT_CHANGE_NEXT_FRAME) { // its jitter and its indices follow from these
        m->renderer->history.frame = change.frame;
        m->renderer->history.samples = change.samples;
    }
    wt_status status = copied ? wt_change_apply(&change, m->renderer, &m->mirror.scene, &fault)
                              : wt_fail_memory(&fault);
    wt_mirror_end_lease(&m->mirror);
    m->film_is_clear |= change.kind != WT_CHANGE_POSE;
    wt_team_lock(m->team);
    note_fault(m, status, &fault);
    if (status == WT_OK && m->bridged && change.kind != WT_CHANGE_POSE)
        m->bridged = wt_bridge_get_info(m->bridge)->bytes >= bridge_bytes(m);
}

static void build_bridge(wt_member *m) {
    wt_team *team = m->team;
    wt_device *primary = team->primary;
    wt_error fault;
    wt_team_unlock(team);
    wt_bridge_destroy(m->bridge);
    wt_status status = wt_bridge_create(primary, m->device, bridge_bytes(m), team->desc.transfer,
                                        &m->bridge, &fault);
    if (status == WT_OK) status = wt_parcel_compile(m->device, &fault);
    if (status == WT_OK) status = wt_parcel_compile(primary, &fault);
    wt_team_lock(team);
    if (primary != team->primary) return;
    m->bridged = status == WT_OK;
    m->stranded = !m->bridged;
    // Either device may be at fault, so this one does not count as lost.
    note_fault(m, m->bridged ? WT_OK : WT_ERROR_UNSUPPORTED, &fault);
    if (m->bridged) m->share.route = wt_bridge_get_info(m->bridge)->route;
}

static bool is_staying(void *member, double fraction) {
    (void)fraction;
    wt_member *m = member;
    wt_team_lock(m->team);
    bool staying = !m->retired;
    wt_team_unlock(m->team);
    return staying;
}

// Renders ever more tiles, and throws them away. The first may have to wait for a compiler, so they
// are rendered twice.
static wt_status time_tiles(wt_member *m, const wt_tile_list *list, double *rate, wt_error *error) {
    wt_renderer *r = m->renderer;
    uint32_t all = (uint32_t)list->count;
    WT_TRY(wt_tile_list_upload(list, m->device, &m->list, error));
    wt_stint stint = {.blocks = wt_team_needs_whole_pictures(r) ? all : 1, .samples = 1};
    for (bool warm = false;; warm = true) {
        double start = wt_now_ms();
        wt_status status =
            wt_stint_launch(r, &stint, &m->list, (wt_progress){is_staying, m}, error);
        WT_TRY(wt_loop_land(r, status, error));
        double ms = wt_now_ms() - start;
        *rate = WT_MAX(*rate, wt_stint_slots(&stint) / ms);
        if (!warm) continue;
        if (ms >= PROBE_MS || stint.samples >= PROBE_SAMPLES) return WT_OK;
        if (stint.blocks == all) stint.samples *= 4;
        stint.blocks = WT_MIN(stint.blocks * 4, all);
    }
}

static void probe(wt_member *m) {
    wt_error fault;
    wt_tile_list list = {0};
    double rate = 0;
    m->wants_probe = m->film_is_clear = false;
    m->list_version = 0;
    wt_team_unlock(m->team);
    wt_status status = wt_tile_list_make(&list, m->renderer) ? time_tiles(m, &list, &rate, &fault)
                                                             : wt_fail_memory(&fault);
    free(list.items);
    wt_team_lock(m->team);
    note_fault(m, status, &fault);
    m->probed = rate;
}

static bool sends(const wt_order *o) {
    return !o->stays || o->sketches;
}

// As many as the order has batches, if it has few. A long order travels during the next.
static uint32_t count_pieces(const wt_member *m, const wt_order *o) {
    const wt_renderer *r = m->renderer;
    wt_stint rest = wt_order_rest(o);
    if (!sends(o) || !rest.samples || wt_bridge_get_info(m->bridge)->direct) return 1;
    uint32_t room = wt_plan_slots(&r->plan) / WT_BLOCK_SLOTS / rest.samples;
    if (!room || wt_team_needs_whole_pictures(r)) return 1;
    uint64_t batches = wt_divide_up(rest.blocks, room);
    return batches <= WT_MAX_PIECES ? (uint32_t)batches : rest.samples == 1 ? WT_MAX_PIECES : 1;
}

typedef struct piece {
    wt_stint stint;
    uint64_t offset, bytes;
} piece;

static piece piece_of(const wt_order *o, uint32_t index) {
    uint32_t first = (uint32_t)((uint64_t)o->stint.blocks * index / o->pieces);
    uint32_t count = (uint32_t)((uint64_t)o->stint.blocks * (index + 1) / o->pieces) - first;
    piece p = {wt_order_rest(o), o->offset + first * o->block_bytes, count * o->block_bytes};
    p.stint.first_block += first;
    p.stint.blocks = count;
    return p;
}

static wt_status submit_parcel(wt_member *m, wt_commands *commands, uint32_t mode,
                               const wt_stint *stint, uint64_t offset, wt_error *error) {
    wt_parcel parcel = {
        .mode = mode, .list = wt_stint_list(stint, &m->list), .blocks = stint->blocks};
    WT_TRY(wt_commands_begin(commands, error));
    WT_TRY(wt_team_record_parcel(m->renderer, commands, m->bridge, WT_SIDE_MEMBER, offset, parcel,
                                 error));
    return wt_commands_submit(commands, error);
}

// A fault of the primary's is not the member's, and the leader will meet it by itself.
static wt_status carry(wt_member *m, wt_side from, uint64_t offset, uint64_t bytes,
                       wt_error *error) {
    wt_side culprit;
    wt_status status = wt_bridge_carry(m->bridge, from, offset, bytes, &culprit, error);
    return status != WT_OK && culprit == WT_SIDE_PRIMARY ? WT_ERROR_CANCELLED : status;
}

static bool is_wanted(void *order, double fraction) {
    (void)fraction;
    return !((wt_order *)order)->revoked;
}

static wt_status render_pieces(wt_member *m, wt_order *o, wt_error *error) {
    wt_renderer *r = m->renderer;
    if (o->resumes) {
        WT_TRY(carry(m, WT_SIDE_PRIMARY, o->offset, o->stint.blocks * o->block_bytes, error));
        WT_TRY(submit_parcel(m, r->commands, WT_PARCEL_UNPACK, &o->stint, o->offset, error));
    } else if (!wt_order_rest(o).film_samples && !m->film_is_clear) {
        WT_TRY(wt_parcel_clear_film(r, error));
    }
    m->film_is_clear = false;
    for (uint32_t i = 0; i < o->pieces; i++) {
        piece p = piece_of(o, i);
        WT_TRY(wt_stint_launch(r, &p.stint, &m->list, (wt_progress){is_wanted, o}, error));
        if (!sends(o)) continue;
        uint32_t mode = o->sketches ? WT_PARCEL_PACK_SKETCH : WT_PARCEL_PACK;
        WT_TRY(submit_parcel(m, m->packs[o - m->orders][i], mode, &p.stint, p.offset, error));
        wt_team_lock(m->team);
        o->packed++;
        wt_team_stir(m->team);
        wt_team_unlock(m->team);
    }
    return WT_OK;
}

static wt_status fulfil(wt_member *m, wt_order *o, wt_error *error) {
    wt_team *team = m->team;
    wt_renderer *r = m->renderer;
    while (wt_team_occupies(team, m, m->seat->gpu)) {
        wt_team_wait(team, INFINITY);
        o->begun_ms = wt_now_ms();
    }
    if (o->revoked || m->fault.status != WT_OK) return WT_ERROR_CANCELLED;
    wt_tile_list list = {0};
    if (m->list_version != team->list_version) {
        list.count = team->list.count;
        list.items = wt_duplicate(team->list.items, list.count, sizeof *list.items);
        if (!list.items) return wt_fail_memory(error);
    }
    uint64_t version = team->list_version;
    o->pieces = count_pieces(m, o);
    wt_team_unlock(team);
    wt_status status = list.items ? wt_tile_list_upload(&list, m->device, &m->list, error) : WT_OK;
    free(list.items);
    m->list_version = status == WT_OK ? version : 0;
    r->stats.rays = r->stats.invalid_samples = 0;
    if (status == WT_OK) status = render_pieces(m, o, error);
    status = wt_loop_land(r, status, error);
    double now = wt_now_ms();
    wt_team_lock(team);
    o->rendered_ms = now;
    o->rays = r->stats.rays;
    o->invalid = r->stats.invalid_samples;
    return status;
}

static void work_on_order(wt_member *m) {
    wt_order *o = wt_order_at(m, m->worked);
    wt_error fault;
    wt_status status = fulfil(m, o, &fault);
    note_fault(m, status, &fault);
    o->failed |= status != WT_OK;
    m->worked++;
}

// Another renderer's team may be the one that found the device lost.
static void stand_down(wt_member *m) {
    m->stranded = true;
    m->has_change = false;
    wt_mirror_end_lease(&m->pending);
}

typedef void task(wt_member *m);

static task *next_task(const wt_member *m) {
    if (m->worked < m->posted) return work_on_order;
    if (!m->renderer) return NULL;
    if (m->seat->lost) return m->has_change || !m->stranded ? stand_down : NULL;
    bool posing = m->has_change && m->change.kind == WT_CHANGE_POSE && m->renderer->committed;
    if (m->carried < m->posted && !posing) return NULL; // a pose leaves the film alone
    if (m->has_change) return follow_change;
    if (m->fault.status != WT_OK || !m->renderer->committed) return NULL;
    if (m->wants_bridge && !m->bridged && !m->stranded) return build_bridge;
    return m->wants_probe ? probe : NULL;
}

bool wt_member_is_idle(const wt_member *m) {
    return !m->busy && m->carried == m->posted && !next_task(m);
}

static void *work(void *argument) {
    wt_member *m = argument;
    wt_error fault;
    wt_team_lock(m->team);
    while (!m->seat->awaited && !m->team->awake && !m->retired) wt_team_wait(m->team, INFINITY);
    bool unwanted = m->retired || m->seat->lost;
    wt_team_unlock(m->team);
    wt_status status = unwanted ? WT_ERROR_CANCELLED : attach(m, &fault);
    wt_team_lock(m->team);
    note_fault(m, status, &fault);
    if (m->device)
        snprintf(m->share.name, sizeof m->share.name, "%s", wt_device_get_info(m->device)->name);
    for (;;) {
        m->busy = false;
        wt_team_stir(m->team);
        task *next = NULL;
        while (!(next = next_task(m)) && !m->retired) wt_team_wait(m->team, INFINITY);
        if (m->retired && next != work_on_order) break;
        m->busy = next != work_on_order;
        next(m);
        m->gpu_bytes = wt_device_allocated_bytes(m->device) +
                       (m->bridged ? 2 * wt_bridge_get_info(m->bridge)->bytes : 0);
    }
    wt_team_unlock(m->team);
    return NULL;
}

static void send_piece(wt_member *m, wt_order *o) {
    piece p = piece_of(o, o->sent);
    wt_commands *pack = m->packs[o - m->orders][o->sent];
    wt_error fault;
    wt_team_unlock(m->team);
    wt_status status = wt_commands_wait(pack, &fault);
    double start = wt_now_ms();
    if (status == WT_OK && !o->revoked)
        status = carry(m, WT_SIDE_MEMBER, p.offset, p.bytes, &fault);
    wt_team_lock(m->team);
    note_fault(m, status, &fault);
    if (!o->revoked) m->share.transfer_ms += wt_now_ms() - start;
    o->failed |= status != WT_OK;
    o->sent++;
}

static void *deliver(void *argument) {
    wt_member *m = argument;
    wt_team_lock(m->team);
    while (!m->retired || m->carried < m->posted) {
        wt_order *o = wt_order_at(m, m->carried);
        if (m->carried < m->posted && o->sent < o->packed) {
            send_piece(m, o);
        } else if (m->carried < m->worked) {
            if (!o->failed && !o->revoked && sends(o) && wt_order_rest(o).samples)
                m->lag_ms = wt_now_ms() - o->rendered_ms;
            m->carried++;
            wt_team_stir(m->team);
        } else {
            wt_team_wait(m->team, INFINITY);
        }
    }
    wt_team_unlock(m->team);
    return NULL;
}

bool wt_member_start(wt_member *m) {
    m->busy = true;
    m->thread_count += wt_thread_start(&m->threads[0], work, m);
    if (m->thread_count) m->thread_count += wt_thread_start(&m->threads[1], deliver, m);
    return m->thread_count == WT_COUNT(m->threads);
}

void wt_member_stop(wt_member *m) {
    wt_team_lock(m->team);
    m->retired = true;
    wt_team_stir(m->team);
    wt_team_unlock(m->team);
    while (m->thread_count) pthread_join(m->threads[--m->thread_count], NULL);
    for (size_t order = 0; order < WT_OPEN_ORDERS; order++)
        for (size_t i = 0; i < WT_MAX_PIECES; i++) {
            wt_commands_destroy(m->packs[order][i]);
            m->packs[order][i] = NULL;
        }
    if (m->renderer) (void)wt_commands_wait(m->renderer->commands, NULL);
    wt_bridge_destroy(m->bridge);
    wt_buffer_release(&m->list);
    m->bridge = NULL;
    m->bridged = false;
    m->gpu_bytes = 0;
}

void wt_member_release(wt_member *m) {
    wt_renderer_destroy(m->renderer);
    wt_device_destroy(m->device);
    wt_mirror_release(&m->mirror);
    wt_mirror_release(&m->pending);
}
