// What a team's threads share. The *leader* is the thread that calls the renderer. For each further
// device a *worker* follows the scene and renders orders, and a *courier* carries their results.
#ifndef WT_RENDER_TEAM_STATE_H
#define WT_RENDER_TEAM_STATE_H

#include "accel/shelf.h"
#include "base/clock.h"
#include "base/error.h"
#include "gpu/bridge.h"
#include "gpu/group.h"
#include "render/parcel.h"
#include "render/renderer.h"
#include "render/stint.h"
#include "scene/mirror.h"

enum { WT_MAX_PIECES = 8, WT_OPEN_ORDERS = 2 };

typedef struct wt_change {
    wt_change_kind kind;
    wt_camera_desc camera;
    wt_render_settings settings;
    uint32_t frame, samples; // the primary's history before it
} wt_change;

// A member's work in one round. It travels in pieces, each while the next is rendered.
typedef struct wt_order {
    wt_stint stint;         // all that the primary's film lacks once the earlier orders are closed
    uint32_t inherited;     // its first samples, which orders that stayed have rendered
    bool stays;             // its results do not travel: the next order takes its place
    bool sketches, shown;   // but a sketch of them does; and that is in the primary's film
    bool blends;            // it is a range of samples, not of tiles
    bool resumes;           // the tiles' sums so far wait in the primary's end of the bridge
    uint64_t pose;          // the team's count when it was posted
    uint64_t offset;        // in the bridge
    uint64_t block_bytes;   // likewise
    atomic_bool revoked;    // its results are no longer wanted
    bool failed;            // or will not come
    uint32_t pieces;        // set by the worker
    uint32_t packed, sent;  // of those
    double begun_ms;        // when its turn came
    double rendered_ms;     // when the last one was
    uint64_t rays, invalid; // counted meanwhile
} wt_order;

typedef struct wt_member {
    wt_team *team;
    wt_group_member *seat;
    pthread_t threads[2];
    uint32_t thread_count;

    // The worker's own. The others use the bridge and the packs only for an order.
    wt_device *device;
    wt_renderer *renderer;
    wt_mirror mirror;
    wt_buffer list;
    uint64_t list_version;
    bool film_is_clear;
    wt_bridge *bridge;
    wt_commands *packs[WT_OPEN_ORDERS][WT_MAX_PIECES];

    // The team's lock guards these.
    bool busy;    // the worker is attaching, or following a change, bridging or probing
    bool retired; // its threads are to end
    bool has_change;
    wt_change change;
    wt_mirror pending;
    bool out_of_step; // it skips, or has skipped, the frame before the latest
    wt_error fault;   // why it sits out, until the next change
    bool wants_bridge, wants_probe;
    bool bridged;  // the bridge suits the primary and the film
    bool stranded; // there is no route to this primary
    double probed; // slots a millisecond; 0 unless the leader has yet to take it
    uint64_t gpu_bytes;
    // Order n is orders[n % WT_OPEN_ORDERS]. The counts are of those that each thread is done with.
    wt_order orders[WT_OPEN_ORDERS];
    uint64_t posted, worked, carried, closed;
    double lag_ms; // from its latest order's last ray to its arrival
    wt_share share;

    // The leader's own.
    bool active;     // it takes part in this round
    wt_stint held;   // the tiles in its film; `film_samples` counts those of its open orders too
    double slots;    // that it has added to the film
    double stall_ms; // that the primary waited for its latest results
    double next_probe_ms, probe_pause_ms;
} wt_member;

struct wt_team {
    pthread_mutex_t lock;
    pthread_cond_t stirred; // by any change to what the lock guards
    wt_group_desc desc;
    wt_shelf shelf; // for the primary and the members that are waited for
    wt_log log;

    // The lock guards these.
    wt_device *primary;
    uint32_t gpu; // the primary's
    bool awake;   // the members that are not waited for may open their devices
    wt_tile_list list;
    uint64_t list_version;

    // The leader's own.
    bool inside;    // of one of the team's calls
    double wake_ms; // when they are to; 0 before the first render
    wt_buffer list_buffer;
    struct {
        wt_uvec2 blocks;
        uint32_t going; // cells, once adaptive sampling has judged them
    } listed_for;
    wt_change change;  // the latest
    bool glanced;      // the film's latest reader took a sketch
    bool blending;     // the open orders are ranges of samples
    uint32_t unmerged; // their samples
    double debt_ms;    // lost to an uneven split since the tiles were last dealt
    bool posed;        // the film's samples are of more than one pose
    uint64_t pose;     // counts them
    bool torn;         // it lacks samples of a pose that is gone
    bool patched;      // some of them came from elsewhere, and cannot be rendered again
    wt_device *heir;   // the handle of a member that has taken the primary's place
    bool inherited;    // the world still points into that member's mirror
    struct {
        void *state;
        uint32_t samples;
        double due_ms;
    } backup;

    uint32_t count;
    wt_member members[];
};

#define WT_FOR_MEMBERS(m, team)                                                                    \
    for (wt_member *m = (team)->members; (m) < (team)->members + (team)->count; (m)++)

static inline wt_order *wt_order_at(wt_member *m, uint64_t number) {
    return &m->orders[number % WT_OPEN_ORDERS];
}

// What is left of an order to render.
static inline wt_stint wt_order_rest(const wt_order *o) {
    wt_stint rest = o->stint;
    rest.first_sample += o->inherited;
    rest.film_samples += o->inherited;
    rest.samples -= o->inherited;
    return rest;
}

static inline void wt_team_lock(wt_team *team) {
    pthread_mutex_lock(&team->lock);
}

static inline void wt_team_unlock(wt_team *team) {
    pthread_mutex_unlock(&team->lock);
}

// These two need the lock. A wait is false once `deadline_ms`, which may be infinite, has passed.
static inline void wt_team_stir(wt_team *team) {
    pthread_cond_broadcast(&team->stirred);
}
bool wt_team_wait(wt_team *team, double deadline_ms);

// Makes the change on one renderer alone.
wt_status wt_change_apply(const wt_change *change, wt_renderer *renderer, const wt_scene *scene,
                          wt_error *error);
// Whether each pixel's samples depend on the rest of the picture, which rules tiles out.
bool wt_team_needs_whole_pictures(const wt_renderer *renderer);
// Records a parcel that lies at `offset` in one end of a bridge.
wt_status wt_team_record_parcel(wt_renderer *renderer, wt_commands *commands,
                                const wt_bridge *bridge, wt_side side, uint64_t offset,
                                wt_parcel parcel, wt_error *error);

static inline bool wt_member_shares_gpu(const wt_member *m) {
    return m->seat->gpu != WT_NO_GPU && m->seat->gpu == m->team->gpu;
}

// Whether a member before `end` that is on this GPU has an order to render. Needs the lock.
bool wt_team_occupies(const wt_team *team, const wt_member *end, uint32_t gpu);

// team_member.c. Stopping needs the lock not to be held, and the others need it held.
bool wt_member_start(wt_member *member);
void wt_member_stop(wt_member *member);
// Whether its threads have anything left to do.
bool wt_member_is_idle(const wt_member *member);
void wt_member_release(wt_member *member);

// team_roster.c: marks the members that should share `slots` of work as active, and counts them.
// It waits for those that are worth it only if `patient`.
uint32_t wt_roster_call(wt_renderer *renderer, double slots, bool patient);
// Tells the log what it has not yet heard of the members.
void wt_roster_report(wt_team *team);
// Tells it, once, that the settings leave only samples to share.
void wt_roster_explain_samples(wt_team *team);
// Takes in a measure of the member's speed, as a multiple of the primary's. Needs the lock.
void wt_roster_measure(wt_member *member, double speed);

// team_round.c: adds up to `most` samples with the active members.
wt_status wt_round_run(wt_renderer *renderer, uint32_t most, wt_progress progress, wt_error *error);
wt_status wt_round_update_list(wt_renderer *renderer, wt_error *error);

// team_orders.c. An order that fails, or is late, is rendered by the primary instead.
// While nobody reads the film, results stay with the member until they are of `enough` samples.
wt_status wt_orders_post(wt_renderer *renderer, wt_member *member, const wt_stint *stint,
                         uint32_t enough, wt_error *error);
// Whether the stint can follow the order that is open, and has room in the bridge beside it.
bool wt_orders_fit(const wt_renderer *renderer, wt_member *member, const wt_stint *stint);
// Waits until the member's latest order is rendered. `ms` is how long that took, or 0 if it never
// was.
wt_status wt_orders_await(wt_renderer *renderer, wt_member *member, double *ms, wt_error *error);
// Merges all open orders, but for the latest of each active member if `but_latest`.
wt_status wt_orders_merge(wt_renderer *renderer, bool but_latest, wt_error *error);
// The same, but where a sketch was sent it takes that, and leaves the order open.
wt_status wt_orders_glance(wt_renderer *renderer, wt_error *error);
// Needs the lock.
void wt_orders_revoke(wt_team *team);

// team_heir.c: after the primary is lost, a member takes its place, with the latest backup's film.
// False if none can.
bool wt_heir_succeed(wt_renderer *renderer, const wt_error *cause);
// Goes back to that film.
wt_status wt_heir_rewind(wt_renderer *renderer, wt_error *error);
wt_status wt_heir_back_up(wt_renderer *renderer, wt_error *error);
void wt_heir_forget(wt_team *team);

#endif
