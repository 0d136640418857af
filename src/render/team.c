// The renderer's calls, as its team carries them out.
#include "render/team_state.h"

#include <stdio.h>

bool wt_team_wait(wt_team *team, double deadline_ms) {
    if (isinf(deadline_ms)) return pthread_cond_wait(&team->stirred, &team->lock) == 0;
    if (wt_now_ms() >= deadline_ms) return false;
    struct timespec until = {(time_t)(deadline_ms / 1e3), (long)(fmod(deadline_ms, 1e3) * 1e6)};
    pthread_cond_clockwait(&team->stirred, &team->lock, CLOCK_MONOTONIC, &until);
    return true;
}

wt_status wt_team_create(wt_renderer *r, wt_error *error) {
    wt_group *group = wt_device_group(r->device);
    if (!group) return WT_OK;
    wt_team *team = r->team = calloc(1, sizeof *team + group->count * sizeof *team->members);
    if (!team) return wt_fail_memory(error);
    team->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    team->stirred = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    team->desc = group->desc.group;
    team->log = group->desc.log;
    team->primary = r->device;
    team->gpu = group->gpu;
    uint32_t awaited = 0;
    for (uint32_t i = 0; i < group->count; i++) awaited += group->members[i].awaited;
    team->shelf = wt_shelf_make(1 + awaited);
    if (awaited) r->shelf = &team->shelf;
    r->takes_stints = awaited > 0;
    bool started = true;
    wt_team_lock(team);
    while (started && team->count < group->count) {
        wt_member *m = &team->members[team->count];
        m->team = team;
        m->seat = &group->members[team->count++];
        m->share.speed = m->wants_bridge = m->seat->awaited;
        started = wt_member_start(m);
    }
    wt_team_unlock(team);
    return started ? WT_OK : wt_fail(error, WT_ERROR_OUT_OF_MEMORY, "cannot start a thread");
}

wt_device *wt_team_destroy(wt_team *team) {
    if (!team) return NULL;
    wt_team_lock(team);
    wt_orders_revoke(team);
    wt_team_unlock(team);
    WT_FOR_MEMBERS(m, team) wt_member_stop(m);
    wt_buffer_release(&team->list_buffer);
    WT_FOR_MEMBERS(m, team) wt_member_release(m);
    wt_shelf_release(&team->shelf);
    wt_heir_forget(team);
    wt_device *heir = team->heir;
    pthread_cond_destroy(&team->stirred);
    pthread_mutex_destroy(&team->lock);
    free(team->list.items);
    free(team);
    return heir;
}

bool wt_team_leads(const wt_renderer *r) {
    return r->team && !r->team->inside;
}

bool wt_team_needs_whole_pictures(const wt_renderer *r) {
    return r->settings.restir != WT_RESTIR_OFF || r->settings.nrc;
}

// A driver that slices one GPU's time between two devices loses a sixth of it, so they take turns.
bool wt_team_occupies(const wt_team *team, const wt_member *end, uint32_t gpu) {
    for (const wt_member *m = team->members; gpu != WT_NO_GPU && m < end; m++)
        if (m->seat->gpu == gpu && m->worked < m->posted) return true;
    return false;
}

wt_status wt_change_apply(const wt_change *c, wt_renderer *r, const wt_scene *scene,
                          wt_error *error) {
    if (c->kind == WT_CHANGE_POSE) return wt_renderer_pose(r, scene, &c->camera, error);
    return (c->kind == WT_CHANGE_COMMIT ? wt_renderer_commit : wt_renderer_next_frame)(
        r, scene, &c->camera, &c->settings, error);
}

// A member that is waited for sees every change, so that its trees are the primary's bit for bit.
// Any other may skip to the latest.
static void announce(wt_team *team, wt_member *m, const wt_scene *scene, float render_scale) {
    wt_team_lock(team);
    while (m->seat->awaited && m->has_change && !m->retired && !wt_member_is_idle(m))
        wt_team_wait(team, INFINITY);
    if (!m->retired && !m->seat->lost) {
        wt_change_kind kind = m->has_change ? m->change.kind : WT_CHANGE_POSE;
        if (team->change.kind != WT_CHANGE_POSE)
            m->out_of_step = m->has_change && team->change.kind == WT_CHANGE_NEXT_FRAME;
        m->change = team->change;
        m->change.kind = WT_MIN(kind, team->change.kind);
        m->change.camera.name = "";
        m->change.settings.render_scale = render_scale;
        m->change.settings.ray_budget = 0;
        m->has_change = wt_mirror_follow(&m->pending, scene);
        if (!m->has_change) wt_error_set(&m->fault, WT_ERROR_OUT_OF_MEMORY, "out of host memory");
        wt_team_stir(team);
    }
    wt_team_unlock(team);
}

static void forget_film(wt_team *team) {
    wt_team_lock(team);
    wt_orders_revoke(team);
    WT_FOR_MEMBERS(m, team) {
        m->slots = m->share.transfer_ms = m->share.merge_ms = 0;
        m->share.transfers = 0;
    }
    wt_team_unlock(team);
    wt_heir_forget(team);
    team->patched = false;
    if (team->listed_for.going) team->listed_for.blocks.x = 0;
}

static wt_status change_primary(wt_renderer *r, const wt_scene *scene, wt_error *error) {
    wt_team *team = r->team;
    if (team->inherited) wt_world_release(&r->world);
    team->inherited = false;
    return wt_change_apply(&team->change, r, scene, error);
}

static wt_status leave(wt_renderer *r, wt_status status, const wt_error *fault, wt_error *error) {
    r->team->inside = false;
    return status == WT_OK ? WT_OK : wt_fail(error, status, "%s", fault->message);
}

wt_status wt_team_change(wt_renderer *r, wt_change_kind kind, const wt_scene *scene,
                         const wt_camera_desc *camera, const wt_render_settings *settings,
                         wt_error *error) {
    wt_team *team = r->team;
    // Results may travel during the next pose only if their loss could be made good.
    if (kind == WT_CHANGE_POSE && (team->patched || !team->posed)) WT_TRY(wt_team_settle(r, error));
    team->pose++;
    if (kind == WT_CHANGE_NEXT_FRAME && !r->committed) kind = WT_CHANGE_COMMIT;
    team->inside = true;
    team->posed = kind == WT_CHANGE_POSE;
    if (!team->posed) forget_film(team);
    team->change = (wt_change){kind, *camera, settings ? *settings : team->change.settings,
                               r->history.frame, r->history.samples + r->stats.samples};
    // A member that is not needed at once leaves the host's cores to the primary at first. And only
    // the primary knows what size a budget of rays leaves.
    bool budgeted = team->change.settings.ray_budget > 0;
    WT_FOR_MEMBERS(m, team)
    if (!budgeted && (m->seat->awaited || m->active))
        announce(team, m, scene, team->change.settings.render_scale);
    wt_error fault;
    wt_status status = change_primary(r, scene, &fault);
    WT_FOR_MEMBERS(m, team)
    if (budgeted || (!m->seat->awaited && !m->active))
        announce(team, m, scene,
                 budgeted && status == WT_OK ? r->settings.render_scale
                                             : team->change.settings.render_scale);
    while (status == WT_ERROR_DEVICE && wt_heir_succeed(r, &fault))
        status = change_primary(r, scene, &fault);
    return leave(r, status, &fault, error);
}

// One call of wt_team_render.
typedef struct run {
    wt_renderer *renderer;
    wt_progress progress;
    uint32_t first, goal;
    uint32_t base; // the samples when the current stretch began
    double shown;
    bool cancelled;
} run;

static bool report_samples(void *user, double samples) {
    run *t = user;
    double done = ((double)t->base - t->first + samples) / WT_MAX(t->goal - t->first, 1);
    t->shown = WT_CLAMP(done, t->shown, 1);
    t->cancelled |= t->progress.report && !t->progress.report(t->progress.user, t->shown);
    return !t->cancelled;
}

// Kernels that take tiles from a list are about 1 % slower, so the primary has them only once a
// member can help. This starts to compile them.
static bool can_take_stints(wt_renderer *r) {
    if (r->plan.scene_features & WT_SCENE_ADAPTIVE || wt_team_needs_whole_pictures(r)) return true;
    wt_plan plan = r->plan;
    plan.scene_features |= WT_SCENE_ADAPTIVE;
    return wt_program_is_ready(wt_program_roles(&plan), r->device, &plan, &r->world);
}

static uint32_t call_members(const run *t, bool patient) {
    wt_renderer *r = t->renderer;
    uint32_t left = t->goal - WT_MIN(r->stats.samples, t->goal);
    if (wt_team_needs_whole_pictures(r)) wt_roster_explain_samples(r->team);
    if (left < (wt_team_needs_whole_pictures(r) ? 2 : 1)) return 0;
    uint64_t blocks =
        r->adaptive.listed ? r->adaptive.listed : (uint64_t)r->tiles.blocks.x * r->tiles.blocks.y;
    uint32_t active = wt_roster_call(r, (double)(blocks * WT_BLOCK_SLOTS) * left, patient);
    return active && can_take_stints(r) ? active : 0;
}

static bool report_alone(void *user, double fraction) {
    run *t = user;
    return report_samples(t, fraction * (t->goal - t->base)) && !call_members(t, false);
}

// The primary goes on as a single device does, until a member can help.
static wt_status render_alone(run *t, wt_error *error) {
    wt_renderer *r = t->renderer;
    WT_TRY(wt_orders_merge(r, false, error));
    wt_status status =
        wt_renderer_render(r, t->goal - t->base, (wt_progress){report_alone, t}, error);
    return status == WT_ERROR_CANCELLED ? WT_OK : status;
}

static wt_status render_together(run *t, wt_error *error) {
    wt_renderer *r = t->renderer;
    if (r->next_tile) return wt_renderer_render(r, 1, (wt_progress){0}, error);
    if (!r->takes_stints && !wt_team_needs_whole_pictures(r)) {
        r->takes_stints = true;
        WT_TRY(wt_renderer_specialise(r, error));
    }
    WT_TRY(wt_round_update_list(r, error));
    uint32_t most = wt_adaptive_goal(&r->adaptive, t->goal) - t->base;
    WT_TRY(wt_round_run(r, most, (wt_progress){report_samples, t}, error));
    report_samples(t, r->stats.samples - t->base);
    if (r->stats.samples != r->adaptive.next_check) return wt_heir_back_up(r, error);
    WT_TRY(wt_orders_merge(r, false, error));
    return wt_adaptive_check(r, error);
}

static wt_status finish(wt_renderer *r, bool settle, wt_error *error) {
    if (settle || r->picture.processed)
        WT_TRY(r->team->glanced ? wt_orders_glance(r, error) : wt_orders_merge(r, false, error));
    if (!r->picture.processed || !r->stats.samples) return WT_OK;
    return wt_picture_finish(r, &(wt_picture_view){0}, error);
}

static wt_status render_up_to(run *t, bool settle, wt_error *error) {
    wt_renderer *r = t->renderer;
    while (!t->cancelled && !r->stats.converged && r->stats.samples < t->goal) {
        t->base = r->stats.samples;
        WT_TRY(call_members(t, true) ? render_together(t, error) : render_alone(t, error));
    }
    return t->cancelled && !settle ? WT_OK : finish(r, settle, error);
}

// An heir renders the lost samples again. Those of other poses are left to whoever poses the scene.
static wt_status persevere(run *t, bool settle, wt_error *error) {
    wt_renderer *r = t->renderer;
    wt_error fault;
    r->team->inside = true;
    wt_status status = render_up_to(t, settle, &fault);
    if (r->team->torn) status = wt_heir_rewind(r, &fault);
    while (status == WT_ERROR_DEVICE && wt_heir_succeed(r, &fault))
        status = r->team->posed ? WT_OK : render_up_to(t, settle, &fault);
    r->committed = status == WT_OK;
    return leave(r, status, &fault, error);
}

wt_status wt_team_render(wt_renderer *r, uint32_t samples, wt_progress progress, wt_error *error) {
    run t = {r, progress, .first = r->stats.samples, .goal = r->stats.samples + samples};
    WT_TRY(persevere(&t, false, error));
    if (t.cancelled) return wt_fail(error, WT_ERROR_CANCELLED, "the render was cancelled");
    if (progress.report && t.shown < 1) progress.report(progress.user, 1);
    return WT_OK;
}

static wt_status gather(wt_renderer *r, bool glance, wt_error *error) {
    if (!wt_team_leads(r) || !r->committed) return WT_OK;
    r->team->glanced = glance;
    bool open = false;
    WT_FOR_MEMBERS(m, r->team) open |= m->closed < m->posted;
    return open ? persevere(&(run){r, .goal = r->stats.samples}, true, error) : WT_OK;
}

wt_status wt_team_settle(wt_renderer *r, wt_error *error) {
    return gather(r, false, error);
}

wt_status wt_team_glance(wt_renderer *r, wt_error *error) {
    return gather(r, true, error);
}

uint64_t wt_team_gpu_bytes(wt_team *team) {
    if (!team) return 0;
    uint64_t bytes = 0;
    wt_team_lock(team);
    WT_FOR_MEMBERS(m, team) bytes += m->gpu_bytes;
    wt_team_unlock(team);
    return bytes;
}

uint32_t wt_renderer_shares(const wt_renderer *r, wt_share *shares, uint32_t capacity) {
    wt_team *team = r->team;
    wt_share own = {.speed = 1, .work = 1};
    snprintf(own.name, sizeof own.name, "%s", wt_device_get_info(r->device)->name);
    uint32_t count = 1;
    if (team) {
        double slots =
            wt_adaptive_mean_samples(r) * r->tiles.blocks.x * r->tiles.blocks.y * WT_BLOCK_SLOTS;
        wt_team_lock(team);
        WT_FOR_MEMBERS(m, team) {
            wt_share share = m->share;
            share.lost |= m->seat->lost;
            share.work = slots > 0 ? m->slots / slots : 0;
            own.work -= share.work;
            if (count++ < capacity) shares[count - 1] = share;
        }
        wt_team_unlock(team);
    }
    if (capacity) shares[0] = own;
    return count;
}
