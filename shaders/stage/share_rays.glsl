// The end of a kernel that traces a queue. Its time is that of its longest rays, so once the queue
// has run out, idle lanes take parts of the tree that busy lanes have yet to visit. The results
// are those of one lane's walk, bit for bit.
#ifndef WT_STAGE_SHARE_RAYS_GLSL
#define WT_STAGE_SHARE_RAYS_GLSL

// Sharing starts when so many 32nds of the lanes are busy, and is looked at after so many steps.
const uint WT_SHARING_LIMIT = 4u, WT_SHARING_STEPS = 4u;

// This lane's ray is not to be shared.
bool wt_share_alone = false;

// The oldest group of nodes on the stack that is in the world's space, or WT_NONE. Those beneath
// it have been given away, so the walk ends where it finds the first gap.
uint wt_share_oldest() {
    bool inside = wt_scene_has(WT_SCENE_PLACED) && wt_walk_instance != WT_NONE;
    for (uint i = 0u, end = inside ? wt_walk_floor : wt_walk_depth; i < end; i++)
        if (wt_group_pending(wt_walk_stack[i]) && !(inside && wt_group_is_leaves(wt_walk_stack[i])))
            return i;
    return WT_NONE;
}

// Of each pair of lanes, one without an item takes a group of nodes from the other.
void wt_share_out(inout uint item, uint partner) {
    bool wanted = subgroupBallotBitExtract(subgroupBallot(item == WT_NONE), partner);
    uint oldest = wanted && wt_walk_busy() && !wt_share_alone ? wt_share_oldest() : WT_NONE;
    uvec2 group = uvec2(0u);
    if (oldest != WT_NONE) {
        group = wt_walk_stack[oldest];
        wt_walk_stack[oldest].y = 0u;
    }
    bool takes = subgroupBallotBitExtract(subgroupBallot(oldest != WT_NONE), partner);
    uvec3 given = subgroupShuffle(uvec3(group, item), partner);
    uvec3 best =
        uvec3(floatBitsToUint(wt_walk_ray.distance), wt_walk_hit.instance, wt_walk_hit.triangle);
    if (!WT_SHADOW_RAYS) best = subgroupShuffle(best, partner);
    if (!takes) return;
    item = given.z;
    wt_walk_begin(wt_item_ray(item));
    wt_walk_nodes = given.xy;
    wt_walk_depth = 0u;
    if (WT_SHADOW_RAYS) return;
    wt_walk_ray.distance = uintBitsToFloat(best.x);
    wt_walk_hit = wt_gpu_hit(best.y, best.z);
}

// Gives the closest hit to all lanes that are `on` one ray.
void wt_share_hit(bool on) {
    uint distance = floatBitsToUint(wt_walk_ray.distance); // positive floats sort as integers
    uint least = subgroupMin(on ? distance : ~0u);
    bool tied = on && distance == least;
    uint instance = subgroupMin(tied ? wt_walk_hit.instance : ~0u);
    tied = tied && wt_walk_hit.instance == instance;
    uint triangle = subgroupMin(tied ? wt_walk_hit.triangle : ~0u);
    if (!on) return;
    wt_walk_ray.distance = uintBitsToFloat(least);
    wt_walk_hit = wt_gpu_hit(instance, triangle);
}

// Stops the lanes that are `on` one shadow ray if it is blocked. Returns whether this lane holds
// all that has dimmed it. A product rounds by its order, so if two lanes have factors, one of them
// starts again alone.
bool wt_share_shadow(bool on, uint item) {
    bool blocked = subgroupAny(on && wt_walk_hit.instance != WT_NONE);
    if (on && blocked) {
        wt_walk_stop();
        wt_walk_hit.instance = 0u;
    }
    if (!wt_scene_has(WT_SCENE_FILTERED)) return false;
    bool dimmed = on && !blocked && wt_walk_transmittance != vec3(1.0);
    uvec4 lanes = subgroupBallot(dimmed);
    if (subgroupBallotBitCount(lanes) < 2u) return dimmed;
    if (on) wt_walk_stop();
    if (gl_SubgroupInvocationID != subgroupBallotFindLSB(lanes)) return false;
    wt_walk_begin(wt_item_ray(item));
    return wt_share_alone = true;
}

// Frees the lanes that have done their part. One finishes the item, once all have.
void wt_share_collect(inout uint item) {
    bool finishes = false, leaves = false;
    for (bool due = item != WT_NONE && !wt_walk_busy(); subgroupAny(due);) {
        bool on = item == subgroupMin(due ? item : WT_NONE), keeps = false;
        if (WT_SHADOW_RAYS)
            keeps = wt_share_shadow(on, item);
        else
            wt_share_hit(on);
        bool done = !subgroupAny(on && wt_walk_busy());
        uint last = subgroupBallotFindLSB(subgroupBallot(subgroupAny(keeps) ? keeps : on));
        if (on) {
            finishes = done && gl_SubgroupInvocationID == last;
            leaves = done || !(keeps || wt_walk_busy());
            due = false;
        }
    }
    if (finishes) wt_item_finish(item, wt_walk_hit, wt_walk_light());
    if (leaves) item = WT_NONE;
}

// All lanes call it, with the item that they are busy with or WT_NONE.
void wt_share_rays(uint item) {
    // There a shadow ray keeps a record of the surfaces that it has passed.
    wt_share_alone = WT_SHADOW_RAYS && wt_scene_has(WT_SCENE_RESTYLED);
    for (uint apart = 1u; subgroupAny(item != WT_NONE);) {
        wt_share_out(item, gl_SubgroupInvocationID ^ apart);
        for (uint i = 0u; i < WT_SHARING_STEPS; i++) wt_walk_step(WT_SHADOW_RAYS);
        wt_share_collect(item);
        apart = 2u * apart < gl_SubgroupSize ? 2u * apart : 1u;
    }
}

#endif
