#include "io/obj/smooth.h"

#include "base/error.h"
#include "io/obj/weld.h"

#include <string.h>

typedef WT_ARRAY(wt_vec3) normal_array;

// A face's share of the normal at its corner `a` (Max 1999): exact on a sphere, however it is cut.
static wt_vec3 weighted_normal(wt_vec3 a, wt_vec3 b, wt_vec3 c) {
    wt_vec3 u = wt_vec3_sub(b, a), v = wt_vec3_sub(c, a);
    float uu = wt_vec3_dot(u, u), vv = wt_vec3_dot(v, v);
    if (!isnormal(uu) || !isnormal(vv)) return wt_vec3_make(0, 0, 0);
    return wt_vec3_cross(wt_vec3_scale(u, 1 / uu), wt_vec3_scale(v, 1 / vv));
}

static bool smooth_run(const wt_obj *obj, const wt_obj_run *run, wt_weld *weld,
                       normal_array *sums) {
    const float *positions = obj->streams[WT_OBJ_POSITIONS].values;
    size_t stride = obj->stride;
    for (uint32_t *triangle = run->corners; triangle < run->corners + 3 * run->triangles * stride;
         triangle += 3 * stride) {
        for (size_t k = 0; k < 3; k++) {
            uint32_t *normal = triangle + k * stride + obj->slots[WT_OBJ_NORMALS], number;
            if (*normal != WT_OBJ_ABSENT) continue;
            if (!wt_weld_add(weld, triangle[k * stride], run->smoothing, 0, &number)) return false;
            if (number >= sums->count && !wt_array_push(sums, wt_vec3_make(0, 0, 0))) return false;
            wt_vec3 p[3];
            for (size_t i = 0; i < 3; i++)
                p[i] = wt_vec3_load(positions + 3 * (size_t)triangle[(k + i) % 3 * stride]);
            sums->items[number] =
                wt_vec3_add(sums->items[number], weighted_normal(p[0], p[1], p[2]));
            *normal = (uint32_t)obj->streams[WT_OBJ_NORMALS].count + number;
        }
    }
    return true;
}

static wt_status append_normals(wt_obj *obj, const normal_array *sums, wt_error *error) {
    if (!sums->count) return WT_OK;
    size_t stated = obj->streams[WT_OBJ_NORMALS].count;
    WT_TRY(wt_model_check_count(stated + sums->count, "normals", error));
    float *normals =
        reallocarray(obj->streams[WT_OBJ_NORMALS].values, stated + sums->count, sizeof(wt_vec3));
    if (!normals) return wt_fail_memory(error);
    for (size_t i = 0; i < sums->count; i++) {
        wt_vec3 normal = wt_vec3_normalize(sums->items[i]);
        memcpy(normals + 3 * (stated + i), &normal, sizeof normal);
    }
    obj->streams[WT_OBJ_NORMALS].values = normals;
    obj->streams[WT_OBJ_NORMALS].count += sums->count;
    return WT_OK;
}

wt_status wt_obj_smooth(wt_obj *obj, wt_error *error) {
    if (!obj->slots[WT_OBJ_NORMALS]) return WT_OK;
    wt_weld weld;
    normal_array sums = {0};
    bool complete =
        wt_weld_start(&weld, obj->streams[WT_OBJ_POSITIONS].count) && wt_array_reserve(&sums, 1);
    for (size_t i = 0; i < obj->runs.count && complete; i++)
        if (obj->runs.items[i].smoothing)
            complete = smooth_run(obj, &obj->runs.items[i], &weld, &sums);
    wt_weld_release(&weld);
    wt_status status = complete ? append_normals(obj, &sums, error) : wt_fail_memory(error);
    free(sums.items);
    return status;
}
