// Surviving the loss of the primary, whose memory holds the film. Samples can be rendered again bit
// for bit, so only time is lost, and a copy of the film on the host bounds that.
#include "render/noise.h"
#include "render/state.h"
#include "render/team_state.h"

#include <string.h>

static const double BACKUP_MS = 30000;

void wt_heir_forget(wt_team *team) {
    free(team->backup.state);
    team->backup.state = NULL;
    team->backup.samples = 0;
    team->backup.due_ms = wt_now_ms() + BACKUP_MS;
}

// With no memory for a copy, an heir starts from an empty film.
void wt_team_note_state(wt_renderer *r, const void *state) {
    wt_team *team = r->team;
    if (!wt_team_leads(r)) return;
    wt_heir_forget(team);
    WT_FOR_MEMBERS(m, team) m->held.blocks = 0;
    team->patched = !state;
    if (state) team->backup.state = wt_duplicate(state, wt_renderer_state_bytes(r), 1);
    if (team->backup.state) team->backup.samples = r->stats.samples;
}

wt_status wt_heir_back_up(wt_renderer *r, wt_error *error) {
    wt_team *team = r->team;
    if (wt_now_ms() < team->backup.due_ms || r->adaptive.cells.noise || team->patched) return WT_OK;
    WT_TRY(wt_orders_merge(r, false, error));
    void *state = wt_allocate(wt_renderer_state_bytes(r), 1);
    wt_status status = state ? wt_renderer_state_read(r, state, error) : WT_ERROR_OUT_OF_MEMORY;
    if (status == WT_OK) {
        wt_heir_forget(team);
        team->backup.state = state;
        team->backup.samples = r->stats.samples;
        return WT_OK;
    }
    free(state);
    team->backup.due_ms = wt_now_ms() + BACKUP_MS;
    return status == WT_ERROR_DEVICE ? status : WT_OK;
}

// The fastest that has the latest scene. No thread uses the old primary after this.
static wt_member *choose_heir(wt_team *team) {
    wt_member *heir = NULL;
    wt_team_lock(team);
    team->awake = true;
    wt_team_stir(team);
    wt_orders_revoke(team);
    WT_FOR_MEMBERS(m, team) {
        m->stranded = true; // so that it begins no bridge
        m->wants_probe = false;
        while (!m->retired && !wt_member_is_idle(m)) wt_team_wait(team, INFINITY);
        m->stranded = true;
        if (m->retired || m->seat->lost || !m->renderer || !m->renderer->committed) continue;
        if (!heir || m->share.speed > heir->share.speed) heir = m;
    }
    wt_team_unlock(team);
    return heir;
}

// The caller's renderer keeps its address, and takes all that is the heir's.
static void swap_renderers(wt_renderer *r, wt_member *heir) {
    wt_team *team = r->team;
    wt_renderer *other = heir->renderer, old = *r;
    *r = *other;
    *other = old;
    other->team = NULL;
    r->team = team;
    r->settings.sample_offset = old.settings.sample_offset;
    r->history.samples = old.history.samples;
    r->stats.rays = old.stats.rays;
    r->stats.render_ms = old.stats.render_ms;
    wt_buffer_release(&team->list_buffer);
    team->listed_for.blocks.x = 0;
    // The member keeps the remains, since bridges may still refer to the old device.
    wt_device *handle = heir->device;
    heir->device = team->heir;
    team->heir = handle;
    team->inherited = true;
}

static void regroup(wt_team *team, const wt_member *heir) {
    double scale = heir->share.speed > 0 ? 1 / heir->share.speed : 1;
    wt_team_lock(team);
    team->primary = heir->seat->device;
    team->gpu = heir->seat->gpu;
    WT_FOR_MEMBERS(m, team) {
        if (m->renderer && m->renderer->committed && !m->seat->lost) m->fault.status = WT_OK;
        if (m != heir) m->share.speed *= scale;
        m->bridged = m->stranded = m->active = false;
        m->next_probe_ms = 0;
    }
    wt_team_stir(team);
    wt_team_unlock(team);
}

wt_status wt_heir_rewind(wt_renderer *r, wt_error *error) {
    wt_team *team = r->team;
    wt_team_lock(team);
    wt_orders_revoke(team);
    wt_team_unlock(team);
    WT_FOR_MEMBERS(m, team) m->slots = 0;
    team->torn = r->stats.converged = false;
    r->stats.samples = 0;
    WT_TRY(wt_noise_reset(r, error));
    WT_TRY(wt_parcel_clear_film(r, error));
    WT_TRY(wt_commands_wait(r->commands, error));
    if (!team->backup.state) return WT_OK;
    return wt_renderer_state_write(r, team->backup.state, team->backup.samples, error);
}

bool wt_heir_succeed(wt_renderer *r, const wt_error *cause) {
    wt_team *team = r->team;
    if (team->patched || wt_device_get_traits(r->device).borrowed) return false;
    wt_error fault = *cause;
    for (wt_member *heir; (heir = choose_heir(team));) {
        wt_log_write(team->log, WT_LOG_WARNING, "%s: %s; device %s (%s) takes over from sample %u",
                     wt_device_get_info(r->device)->name, fault.message, heir->seat->select,
                     heir->share.name, team->backup.samples);
        wt_member_stop(heir);
        heir->share = (wt_share){.speed = heir->share.speed, .lost = true};
        memcpy(heir->share.name, wt_device_get_info(r->device)->name, sizeof heir->share.name);
        swap_renderers(r, heir);
        regroup(team, heir);
        if (wt_heir_rewind(r, &fault) == WT_OK) return true;
    }
    return false;
}
