// Deciding which members are worth giving work to, and telling the user about them.
#include "render/team_state.h"

// A device that is slower than this, beside the primary, costs about what it gives.
static const double LEAST_SPEED = 0.02;
// What a round's orders, waits and merge cost the primary.
static const double ROUND_COST_MS = 0.3;
static const double PATIENCE_MS = 1, FIRST_PROBE_PAUSE_MS = 2000;

// A picture that is done sooner would only pay for opening a device that it does not wait for.
static const double WAKE_MS = 500;

enum { TOLD_ROUTE = 1, TOLD_FAULT = 2, TOLD_LOST = 4, TOLD_SLOW = 8, TOLD_SAMPLES = 16 };

static bool is_news(wt_member *m, unsigned news) {
    return !(atomic_fetch_or(&m->seat->told, news) & news);
}

static bool is_slow(const wt_member *m) {
    return !m->seat->awaited && m->share.speed < LEAST_SPEED;
}

static void word_news(wt_member *m, wt_log_level *level, wt_error *news) {
    *level = WT_LOG_WARNING;
    if (m->retired) return;
    if (m->fault.status != WT_OK) {
        bool stale =
            m->has_change && m->renderer && !m->seat->lost; // the primary failed that one too
        if (!stale && is_news(m, m->seat->lost ? TOLD_LOST : TOLD_FAULT))
            wt_error_set(news, WT_OK, "is left out, and the others take its work: %s",
                         m->fault.message);
    } else if (m->bridged && !m->busy && is_news(m, TOLD_ROUTE)) {
        const wt_bridge_info *info = wt_bridge_get_info(m->bridge);
        wt_transfer wanted = m->team->desc.transfer;
        bool denied = wanted != WT_TRANSFER_AUTO && info->route != wanted;
        bool explained = denied || (wanted == WT_TRANSFER_AUTO && info->route != WT_TRANSFER_P2P);
        if (!denied) *level = WT_LOG_NOTICE;
        wt_error_set(news, WT_OK, "sends its results by %s%s%s", info->name, explained ? "; " : "",
                     explained ? info->refusals : "");
    } else if (m->share.speed > 0 && is_slow(m) && is_news(m, TOLD_SLOW)) {
        *level = WT_LOG_NOTICE;
        wt_error_set(news, WT_OK, "stands by: it has %.2g %% of the primary's speed",
                     100 * m->share.speed);
    }
}

void wt_roster_report(wt_team *team) {
    WT_FOR_MEMBERS(m, team) {
        wt_log_level level;
        wt_error news;
        news.message[0] = '\0';
        wt_team_lock(team);
        word_news(m, &level, &news);
        bool named = *m->share.name;
        wt_team_unlock(team);
        if (*news.message)
            wt_log_write(team->log, level, "device %s (%s) %s", m->seat->select,
                         named ? m->share.name : "not open", news.message);
    }
}

void wt_roster_explain_samples(wt_team *team) {
    if (is_news(team->members, TOLD_SAMPLES))
        wt_log_write(team->log, team->desc.split == WT_SPLIT_TILE ? WT_LOG_WARNING : WT_LOG_NOTICE,
                     "ReSTIR and the radiance cache need whole pictures, so the devices share "
                     "samples and not tiles: each device needs at least one a frame");
}

void wt_roster_measure(wt_member *m, double speed) {
    double old = m->share.speed;
    m->share.speed = WT_CLAMP(sqrt(old * WT_CLAMP(speed, old / 16, old * 16)), 1e-4, 1e4);
}

// One that stands by is tried again ever more rarely, in case it was only busy.
static void review(wt_member *m, double primary_rate) {
    double now = wt_now_ms();
    if (m->probed > 0 && primary_rate > 0) {
        m->share.speed = m->probed / primary_rate;
        m->probed = 0;
        m->probe_pause_ms = WT_MAX(2 * m->probe_pause_ms, FIRST_PROBE_PAUSE_MS);
        m->next_probe_ms = now + m->probe_pause_ms;
    }
    if (!is_slow(m) || now < m->next_probe_ms || m->closed < m->posted) return;
    m->next_probe_ms = INFINITY;
    m->wants_probe = true;
    m->held.blocks = 0;
    wt_team_stir(m->team);
}

static bool is_out(const wt_member *m) {
    return m->retired || m->seat->lost || m->stranded ||
           (!m->busy && (!m->renderer || (m->fault.status != WT_OK && !m->has_change)));
}

static bool is_ready(wt_member *m) {
    bool lingers = m->carried < m->closed; // over an order that was revoked
    return !m->busy && !m->has_change && !m->wants_probe && m->bridged && !lingers &&
           m->worked == m->posted;
}

// A stint for another film would write past this one's end.
static bool has_same_film(const wt_renderer *a, const wt_renderer *b) {
    return a->settings.width == b->settings.width && a->settings.height == b->settings.height;
}

uint32_t wt_roster_call(wt_renderer *r, double slots, bool patient) {
    wt_team *team = r->team;
    double alone_ms = r->slots_per_ms > 0 ? slots / r->slots_per_ms : 0;
    double deadline = patient ? wt_now_ms() + PATIENCE_MS : 0;
    uint32_t active = 0;
    if (team->wake_ms == 0) team->wake_ms = wt_now_ms() + WAKE_MS;
    wt_team_lock(team);
    if (!team->awake && wt_now_ms() >= team->wake_ms) {
        team->awake = true;
        wt_team_stir(team);
    }
    WT_FOR_MEMBERS(m, team) {
        review(m, r->slots_per_ms);
        double gain_ms = alone_ms * m->share.speed / (1 + m->share.speed);
        bool worth = m->seat->awaited || (!is_slow(m) && gain_ms > 2 * ROUND_COST_MS);
        if (worth && !m->wants_bridge) wt_team_stir(team);
        m->wants_bridge |= worth;
        // Any other is waited for only while it keeps up.
        while (worth && !is_out(m) && !is_ready(m) &&
               wt_team_wait(team, m->seat->awaited ? INFINITY
                                  : m->active      ? deadline
                                                   : 0))
            continue;
        // Its motion vectors would lead to an older frame.
        bool astray = m->out_of_step && wt_render_keeps_history(&r->settings);
        m->active = worth && !is_out(m) && is_ready(m) && !astray && has_same_film(r, m->renderer);
        active += m->active;
    }
    wt_team_unlock(team);
    wt_roster_report(team);
    return active;
}
