// Learns from trial photons where to aim the others, how many to trace and how large a cell is.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "prelude.glsl"

#include "photon/line.glsl"
#include "photon/map.glsl"
#include "stage/queue.glsl"

// The shares of photons that a guide spends on what is in view, on what is near the camera and may
// light it or show in a mirror, and at most on marks. The rest stay as they were before this guide,
// since trials can miss things.
const vec3 GUIDED = vec3(0.55, 0.25, 0.1);
const float FULL_MARKS = 64.0;                     // fewer take less
const float PHOTONS_PER_CELL = 8.0;                // where they land in view, at the first sample
const vec2 CELL_PIXELS = vec2(2.0, 16.0);          // the least and the most, likewise
const float COARSE_CELLS = 48.0;                   // times the square of their angle, in photons
const vec2 WIDEST_CELLS = vec2(0.125, 1.0 / 32.0); // radians: fine, and coarse unless fine is wider

const float FOCUS = 4.0, SPARSE = 0.2; // times the usual density of photons
const float SPARSE_WIDTH = 4.0;        // in fine cells
const float CROWD_PIXELS = 8.0;        // the width of the cells in which that is measured

shared vec3 sums[WT_GROUP_SIZE];

// Cells are as large as a pixel's angle at their distance from `eye`, and no smaller than at
// `near`.
struct wt_outlook {
    vec3 eye;
    float near, pixel_angle;
};

wt_outlook wt_outlook_make() {
    wt_gpu_camera camera = wt_root.camera;
    float depth = 1.0;
    if (wt_survey.depth_count != 0u)
        depth = exp2(float(wt_survey.depth_sum / wt_survey.depth_count) / 256.0 - 128.0);
    if (!wt_scene_has(WT_SCENE_ORTHOGRAPHIC))
        return wt_outlook(camera.position, 0.5 * depth, camera.pixel_size);
    float pixels = 2.0 * float(max(wt_root.size.x, wt_root.size.y));
    return wt_outlook(camera.position + depth * camera.forward, pixels * camera.pixel_size,
                      1.0 / pixels);
}

// Its cells are `angle` wide as seen from the eye, give or take what `u.x` says. `u.yzw` moves it.
wt_gpu_photon_grid wt_grid_make(wt_outlook outlook, float angle, vec4 u) {
    // Positions have 24 bits.
    angle = max(angle, (wt_max3(abs(outlook.eye)) / outlook.near + 1.0) / 131072.0);
    return wt_gpu_photon_grid(outlook.eye + (u.yzw - 0.5) * 0.25 * outlook.near,
                              angle * outlook.near * exp2(u.x - 0.5), 2.0 * ceil(0.6 / angle), 0.0,
                              uint[2](0u, 0u));
}

float wt_crowd_angle(wt_outlook outlook) {
    return min(CROWD_PIXELS * outlook.pixel_angle, WIDEST_CELLS.y);
}

// From 0 to 1 across and down, if the point is in view.
vec2 wt_place_in_picture(vec3 point) {
    wt_gpu_camera camera = wt_root.camera;
    vec3 p = inverse(mat3(camera.right, -camera.up, camera.forward)) * (point - camera.position);
    if (!(p.z > 0.0)) return vec2(-1e9);
    if (!wt_scene_has(WT_SCENE_ORTHOGRAPHIC)) p /= p.z;
    return p.xy / (camera.pixel_size * vec2(wt_root.size)) + 0.5;
}

// Carries a mark back through the latest guide, and counts it in its bin.
void wt_count_mark(uint mark, uint level) {
    uint place = wt_survey.marks[mark], width = WT_LINE / wt_root.caustics.bins;
    if (place == WT_NONE) return;
    if (level != 0u) place = wt_guide_back(level - 1u, place);
    wt_survey.marks[mark] = place;
    atomicAdd(wt_survey.marked[place / width], 1u);
}

// A bin is worth about the root mean square of what its photons add.
void wt_score(uint bin, uint level) {
    bool last = level == wt_root.caustics.levels;
    if (bin < WT_MARKS) wt_count_mark(bin, level);
    // Early trials are far apart, so to them the picture's edge is soft.
    float edge = 512.0 * exp2(3.0 * (float(level) - float(wt_root.caustics.levels)));
    wt_outlook outlook = wt_outlook_make();
    vec3 sum = vec3(0.0);
    vec2 most = vec2(0.0);
    for (uint i = 0u; i < WT_PILOTS_PER_BIN; i++) {
        wt_gpu_photon photon = wt_photon_load(bin * WT_PILOTS_PER_BIN + i);
        if (!(photon.flux > 0.0)) continue;
        vec2 at = wt_place_in_picture(photon.position);
        vec2 outside = min(abs(at - clamp(at, 0.0, 1.0)), 1e9);
        float aside = inversesqrt(1.0 + edge * dot(outside, outside));
        float away = distance(photon.position, outlook.eye) / outlook.near;
        vec2 worth = photon.flux * vec2(aside * aside * aside, 1.0) /
                     vec2(max(away * away, 1.0), away * away + 4.0);
        sum += vec3(worth, photon.flux);
        most = max(most, worth);
        uvec2 tile = min(uvec2(clamp(at, 0.0, 1.0) * float(WT_VIEW_SIDE)), WT_VIEW_SIDE - 1u);
        if (last) atomicAdd(wt_crowd_at(wt_survey.crowd_grid, photon.position), 1u);
        if (last && outside == vec2(0.0))
            atomicAdd(wt_survey.tiles[tile.y * WT_VIEW_SIDE + tile.x], 1u);
    }
    wt_survey.scores[bin] = min(vec3(sqrt(sum.xy) * sqrt(most), sum.z), 1e33);
}

// The sum of every thread's `own`, and of those of the threads before this one.
vec3 wt_group_sum(vec3 own, out vec3 before) {
    barrier();
    sums[gl_LocalInvocationIndex] = own;
    barrier();
    vec3 total = vec3(0.0);
    for (uint i = 0u; i < WT_GROUP_SIZE; i++) {
        if (i == gl_LocalInvocationIndex) before = total;
        total += sums[i];
    }
    return total;
}

// A bin in which no trial landed may yet share an edge with its neighbours' light.
vec2 wt_bin_worth(uint bin) {
    vec2 left = wt_survey.scores[max(bin, 1u) - 1u].xy;
    vec2 right = wt_survey.scores[min(bin + 1u, wt_root.caustics.bins - 1u)].xy;
    return max(wt_survey.scores[bin].xy, 0.35 * max(left, right));
}

// A guide's widths are multiples of this, so that floats sum them exactly.
const uint STEP = WT_LINE >> 23;

float wt_bin_width(uint bin, vec3 total) {
    vec3 spent = GUIDED * vec3(total.x > 0.0, total.y > 0.0, min(total.z / FULL_MARKS, 1.0));
    if (total.x == 0.0 && total.y > 0.0) spent.y += GUIDED.x;
    vec3 own = vec3(wt_bin_worth(bin), wt_survey.marked[bin]) / max(total, 1e-37);
    float rest = 0.999 - spent.x - spent.y - spent.z;
    return floor((dot(spent, own) + rest / float(wt_root.caustics.bins)) * float(WT_LINE / STEP));
}

void wt_build_guide(uint level) {
    uint bins = wt_root.caustics.bins, each = bins / WT_GROUP_SIZE;
    uint first = gl_LocalInvocationIndex * each, end = first + each;
    vec3 own = vec3(0.0), before;
    for (uint bin = first; bin < end; bin++) own += vec3(wt_bin_worth(bin), wt_survey.marked[bin]);
    vec3 total = wt_group_sum(own, before);
    // The widths take the place of the fluxes, which only the last trial needs.
    own = vec3(0.0);
    for (uint bin = first; bin < end; bin++)
        own.x += wt_survey.scores[bin].z = wt_bin_width(bin, total);
    wt_group_sum(own, before);
    wt_u32s starts = wt_u32s(wt_root.caustics.guides);
    for (uint bin = first; bin < end; bin++) {
        starts.at[level * (bins + 1u) + bin] = uint(before.x) * STEP;
        before.x += wt_survey.scores[bin].z;
        wt_survey.marked[bin] = 0u;
    }
    if (end != bins) return;
    starts.at[level * (bins + 1u) + bins] = WT_LINE;
    wt_outlook outlook = wt_outlook_make();
    wt_survey.crowd_grid = wt_grid_make(outlook, wt_crowd_angle(outlook), vec4(0.5, 0.3, 0.6, 0.8));
}

// Cells are sized to how densely photons land in view. Where even the smallest would be crowded,
// fewer are traced.
void wt_choose_sizes() {
    uint bins = wt_root.caustics.bins, room = wt_root.caustics.room;
    vec3 own = vec3(0.0), before;
    for (uint i = gl_LocalInvocationIndex; i < bins; i += WT_GROUP_SIZE)
        own.z += wt_survey.scores[i].z;
    const uint tiles = WT_VIEW_SIDE * WT_VIEW_SIDE;
    for (uint i = gl_LocalInvocationIndex; i < tiles; i += WT_GROUP_SIZE)
        own.xy += vec2(wt_survey.tiles[i], sqrt(float(wt_survey.tiles[i])));
    vec3 total = wt_group_sum(own, before);
    if (gl_LocalInvocationIndex != 0u) return;

    // The tiles that are lit, where dim ones count for less than bright ones.
    float lit = total.y * total.y / max(total.x, 1.0) / float(tiles);
    float seen = total.x / float(bins * WT_PILOTS_PER_BIN);
    float pixels = lit * float(wt_root.size.x) * float(wt_root.size.y);
    float wanted = PHOTONS_PER_CELL / wt_square(CELL_PIXELS.x) * pixels / max(seen, 1e-9);
    float used = clamp(wanted, float(wt_root.caustics.least), float(room));
    wt_survey.used = min(uint(used), room);
    // Those that are only seen in mirrors are taken to be spread over the whole picture.
    if (total.x == 0.0) wanted = 4.0 * float(wt_root.size.x) * float(wt_root.size.y);
    wt_survey.cell_pixels =
        clamp(CELL_PIXELS.x * sqrt(wanted / used), CELL_PIXELS.x, CELL_PIXELS.y);
    wt_outlook outlook = wt_outlook_make();
    float cells =
        wt_square(wt_crowd_angle(outlook) / (outlook.pixel_angle * wt_survey.cell_pixels));
    float usual = PHOTONS_PER_CELL * cells * float(bins * WT_PILOTS_PER_BIN) / used;
    wt_survey.crowded = max(FOCUS * usual, 4.0);
    wt_survey.sparse = usual > 3.0 ? SPARSE * usual : 0.0;
    wt_survey.flux_step = max((total.z > 0.0 ? total.z : 1.0) / used / 16777216.0, 1e-37);
}

// A cell's width falls with the sixth root of the sample's index, as Knaus and Zwicker's (2011)
// radius does. Each sample's grids have their own scale and centre, so that no cell's edge shows.
void wt_lay_out(uint map) {
    wt_outlook outlook = wt_outlook_make();
    uint index = wt_batch.first_sample + map, epoch = min(wt_root.caustics.epoch, index);
    float shrink = pow(float(index - epoch) + 1.0, -1.0 / 6.0);
    float fine = min(wt_survey.cell_pixels * outlook.pixel_angle, WIDEST_CELLS.x);
    float coarse = max(min(sqrt(COARSE_CELLS / float(wt_survey.used)), WIDEST_CELLS.y), fine);
    vec3 angles =
        shrink * vec3(fine, clamp(SPARSE_WIDTH * fine, fine, max(fine, WIDEST_CELLS.y)), coarse);
    wt_sampler numbers = wt_photon_sampler(WT_LINE, index);
    for (uint grid = 0u; grid < WT_GRIDS_PER_MAP; grid++) {
        vec4 u = vec4(wt_sobol_1d(numbers, 2u * grid), wt_sobol(numbers, 2u * grid + 1u));
        wt_gpu_photon_grid g = wt_grid_make(outlook, angles[grid], u);
        g.bands = floor(3.0 / shrink);
        wt_root.caustics.grids.at[map * WT_GRIDS_PER_MAP + grid] = g;
    }
}

void main() {
    uint step = wt_batch.step;
    if (step == WT_PHOTONS_GUIDE + wt_root.caustics.levels)
        wt_choose_sizes();
    else if (step >= WT_PHOTONS_GUIDE)
        wt_build_guide(step - WT_PHOTONS_GUIDE);
    else if (wt_thread() < wt_batch.slot_count && step == WT_PHOTONS_MAP)
        wt_lay_out(wt_thread());
    else if (wt_thread() < wt_batch.slot_count)
        wt_score(wt_thread(), step);
}
