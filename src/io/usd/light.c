// UsdLux lights, in the units of their schema: intensity is radiance, unless it is normalised.
#include "base/transform.h"
#include "io/usd/stage.h"

#define DEGREES (WT_PI / 180)

bool wt_usd_light_kind_of(const wt_usd_prim *prim, wt_usd_light_kind *kind) {
    static const char *const types[] = {"DistantLight", "DomeLight",     "SphereLight", "RectLight",
                                        "DiskLight",    "CylinderLight", "DomeLight_1"};
    for (size_t i = 0; i < WT_COUNT(types); i++) {
        *kind = i > WT_USD_CYLINDER ? WT_USD_DOME : (wt_usd_light_kind)i;
        if (wt_usd_is(prim, types[i])) return true;
    }
    return false;
}

static void list_ignored(wt_usd *usd, const wt_usd_prim *prim) {
    static const struct {
        const char *name;
        float usual;
    } inputs[] = {{"inputs:diffuse", 1}, {"inputs:specular", 1}, {"inputs:shadow:enable", 1}};
    wt_usd_reader *reader = &usd->reader;
    for (size_t i = 0; i < WT_COUNT(inputs); i++)
        if (wt_usd_number(reader, prim, inputs[i].name, inputs[i].usual) != inputs[i].usual)
            wt_usd_ignore(usd, "%s: %s", prim->path, inputs[i].name);
    float shadow[3] = {0};
    wt_usd_copy_floats(wt_usd_get(reader, prim, "inputs:shadow:color"), shadow, 3);
    if (wt_vec3_largest(wt_vec3_load(shadow)) > 0 ||
        wt_usd_number(reader, prim, "inputs:shadow:distance", -1) >= 0)
        wt_usd_ignore(usd, "%s: the colour and distance of its shadows", prim->path);
    if (wt_usd_get(reader, prim, "inputs:color").shader)
        wt_usd_ignore(usd, "%s: the shader on inputs:color", prim->path);
    if (*wt_usd_text(reader, prim, "inputs:shaping:ies:file"))
        wt_usd_ignore(usd, "%s: its IES profile", prim->path);
    if (reader->module->targets(reader, prim, "light:filters").count)
        wt_usd_ignore(usd, "%s: light filters", prim->path);
    if (!wt_usd_number(reader, prim, "collection:lightLink:includeRoot", 1) ||
        !wt_usd_number(reader, prim, "collection:shadowLink:includeRoot", 1) ||
        reader->module->targets(reader, prim, "collection:lightLink:excludes").count ||
        reader->module->targets(reader, prim, "collection:shadowLink:excludes").count)
        wt_usd_ignore(usd, "%s: light and shadow linking", prim->path);
}

// Stages from before 2021 name the inputs without their prefix.
static wt_usd_value input(wt_usd_reader *reader, const wt_usd_prim *prim, const char *name) {
    wt_usd_value value = wt_usd_get(reader, prim, name);
    if (value.authored) return value;
    wt_usd_value old = wt_usd_get(reader, prim, name + strlen("inputs:"));
    return old.authored ? old : value;
}

static float number(wt_usd_reader *reader, const wt_usd_prim *prim, const char *name) {
    float out = 0;
    wt_usd_copy_floats(input(reader, prim, name), &out, 1);
    return out;
}

wt_status wt_usd_add_light(wt_usd *usd, wt_usd_node *node, wt_error *error) {
    wt_usd_light *light = node->light;
    wt_usd_reader *reader = &usd->reader;
    const wt_usd_prim *prim = node->prim;
    light->material = light->image = WT_USD_NONE;
    list_ignored(usd, prim);
    bool textured = *wt_usd_text(reader, prim, "inputs:texture:file");
    if (light->kind == WT_USD_CYLINDER || (light->kind == WT_USD_RECT && textured))
        return wt_usd_bind_lamp(usd, prim, &light->material, error);
    if (light->kind != WT_USD_DOME) return WT_OK;
    light->z_pole = wt_usd_says(reader, prim, "poleAxis", "Z") ||
                    (wt_usd_says(reader, prim, "poleAxis", "scene") && usd->metrics.z_up);
    if (!textured) return WT_OK;
    const char *format = wt_usd_text(reader, prim, "inputs:texture:format");
    if (strcmp(format, "automatic") != 0 && strcmp(format, "latlong") != 0)
        wt_usd_ignore(usd, "%s: the texture format %s; it is read as latlong", prim->path, format);
    return wt_usd_want_image(usd, prim, "inputs:texture:file", 0, &light->image, error);
}

// A flat light shines into a half space already.
static bool has_cone(const wt_usd_light *light) {
    return light->shaping.cone_radians < (light->kind == WT_USD_SPHERE ? 179.99 : 89.99) * DEGREES;
}

static void read_shaping(wt_usd *usd, const wt_usd_prim *prim, wt_usd_light *light) {
    wt_usd_reader *reader = &usd->reader;
    wt_light_shaping *shaping = &light->shaping;
    float degrees = 180, tint[3] = {0};
    wt_usd_copy_floats(input(reader, prim, "inputs:shaping:cone:angle"), &degrees, 1);
    wt_usd_copy_floats(input(reader, prim, "inputs:shaping:focusTint"), tint, 3);
    shaping->cone_radians = (float)(WT_CLAMP(degrees, 0, 180) * DEGREES);
    shaping->cone_softness =
        fminf(fmaxf(number(reader, prim, "inputs:shaping:cone:softness"), 0), 1);
    shaping->focus = fmaxf(number(reader, prim, "inputs:shaping:focus"), 0);
    for (int i = 0; i < 3; i++) shaping->focus_tint[i] = fmaxf(tint[i], 0);
    bool shapeable = light->kind >= WT_USD_SPHERE && light->material == WT_USD_NONE;
    if (!shapeable && light->kind != WT_USD_DISTANT &&
        (has_cone(light) || shaping->cone_softness > 0))
        wt_usd_ignore(usd, "%s: its cone", prim->path);
    if (shaping->focus > 0 && (!shapeable || light->size[0] * light->size[1] == 0))
        wt_usd_ignore(usd, "%s: inputs:shaping:focus", prim->path);
}

// The schema says that 6500 K is white, which OpenUSD's own function misses by 4 %.
static void tint_of(const wt_usd_reader *reader, float kelvin, float tint[3]) {
    float white[3];
    reader->module->blackbody(6500, white);
    reader->module->blackbody(kelvin, tint);
    for (int i = 0; i < 3; i++) tint[i] /= white[i];
    float luminance = wt_luminance(wt_vec3_load(tint));
    for (int i = 0; i < 3; i++) tint[i] /= luminance;
}

void wt_usd_read_light(wt_usd *usd, const wt_usd_prim *prim, wt_usd_light *light) {
    wt_usd_reader *reader = &usd->reader;
    float color[3] = {1, 1, 1}, glow[3] = {1, 1, 1};
    wt_usd_copy_floats(input(reader, prim, "inputs:color"), color, 3);
    if (number(reader, prim, "inputs:enableColorTemperature"))
        tint_of(reader, number(reader, prim, "inputs:colorTemperature"), glow);
    float scale =
        number(reader, prim, "inputs:intensity") * exp2f(number(reader, prim, "inputs:exposure"));
    for (int i = 0; i < 3; i++) light->radiance[i] = fmaxf(scale * color[i] * glow[i], 0);
    light->normalize = number(reader, prim, "inputs:normalize");
    double *size = light->size;
    size[0] = size[1] = size[2] = fabsf(number(reader, prim, "inputs:radius"));
    if (light->kind == WT_USD_CYLINDER) size[0] = fabsf(number(reader, prim, "inputs:length"));
    if (light->kind == WT_USD_RECT) {
        size[0] = fabsf(number(reader, prim, "inputs:width"));
        size[1] = fabsf(number(reader, prim, "inputs:height"));
        size[2] = 1;
    }
    if (light->kind == WT_USD_DISTANT)
        light->angle =
            (float)(fminf(fmaxf(number(reader, prim, "inputs:angle"), 0), 360) * DEGREES);
    read_shaping(usd, prim, light);
    if (light->kind >= WT_USD_SPHERE && size[0] * size[1] == 0 && !light->normalize &&
        !reader->varies)
        wt_usd_ignore(usd, "%s: a light of no size, which is dark unless it has inputs:normalize",
                      prim->path);
}

// USD's image has +Z at its centre, where the scene's has -Z.
static wt_status place_dome(wt_usd *usd, wt_usd_light *light, const wt_transform *world, bool shown,
                            wt_error *error) {
    static const wt_transform y_pole = {{{-1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, -1, 0}}},
                              z_pole = {{{-1, 0, 0, 0}, {0, 0, 1, 0}, {0, 1, 0, 0}}};
    wt_environment_desc *desc = &light->environment, before = *desc;
    if (!usd->posed && light->image != WT_USD_NONE)
        WT_TRY(wt_usd_use_image(usd, light->image, &desc->image, error));
    desc->rotation = wt_transform_multiply(world, light->z_pole ? &z_pole : &y_pole);
    desc->rotation = wt_transform_rigid(&desc->rotation);
    bool same = usd->posed && wt_usd_same_transform(&before.rotation, &desc->rotation);
    for (int i = 0; i < 3; i++) {
        desc->color[i] = shown ? light->radiance[i] : 0;
        same &= desc->color[i] == before.color[i];
    }
    return same ? WT_OK : wt_scene_set_environment(usd->scene, desc, error);
}

// Of the unit shape under `shaped`. The sphere's is Thomsen's formula and the cylinder's is
// Ramanujan's; both are exact under an even scale.
static double area_of(wt_usd_light_kind kind, const wt_transform *shaped) {
    wt_vec3 x = wt_transform_column(shaped, 0), y = wt_transform_column(shaped, 1);
    double a = wt_vec3_length(x), b = wt_vec3_length(y),
           c = wt_vec3_length(wt_transform_column(shaped, 2)), p = 1.6075;
    if (kind == WT_USD_SPHERE)
        return 4 * WT_PI * pow((pow(a * b, p) + pow(b * c, p) + pow(a * c, p)) / 3, 1 / p);
    if (kind == WT_USD_CYLINDER) return a * WT_PI * (3 * (b + c) - sqrt((3 * b + c) * (b + 3 * c)));
    return wt_vec3_length(wt_vec3_cross(x, y)) * (kind == WT_USD_DISK ? WT_PI : 1);
}

// A unit square that faces -Z, or a tube of length and radius 1 along X.
static wt_status add_lamp_mesh(wt_usd *usd, bool tube, wt_error *error) {
    enum { SIDES = 64 };
    uint32_t quads = tube ? SIDES : 1, count = tube ? 2 * SIDES : 4, indices[6 * SIDES];
    float positions[2 * SIDES][3], uvs[2 * SIDES][2];
    // Just so far out that the polygon is as long as the circle.
    double radius = WT_PI / SIDES / sin(WT_PI / SIDES);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t row = i / 2;
        double angle = 2 * WT_PI * row / SIDES;
        uvs[i][0] = (float)(i % 2);
        uvs[i][1] = (float)row;
        positions[i][0] = 0.5f - uvs[i][0];
        positions[i][1] = tube ? (float)(radius * cos(angle)) : 0.5f - uvs[i][1];
        positions[i][2] = tube ? (float)(radius * sin(angle)) : 0;
    }
    for (uint32_t i = 0; i < 6 * quads; i++)
        indices[i] = (i / 6 * 2 + (tube ? "\0\1\3\0\3\2" : "\0\3\1\0\2\3")[i % 6]) % count;
    wt_mesh_desc desc = {.name = tube ? "CylinderLight" : "RectLight",
                         .vertex_count = count,
                         .triangle_count = 2 * quads,
                         .positions = *positions,
                         .indices = indices,
                         .uvs = {*uvs}};
    return wt_scene_add_mesh(usd->scene, &desc, &usd->lamp_meshes[tube], error);
}

static wt_status place_lamp(wt_usd *usd, wt_usd_node *node, const wt_light_desc *light,
                            wt_error *error) {
    bool tube = node->light->kind == WT_USD_CYLINDER;
    if (!usd->lamp_meshes[tube].generation) WT_TRY(add_lamp_mesh(usd, tube, error));
    wt_usd_look look = {.material = node->light->material};
    for (int i = 0; i < 3; i++) look.tint[i] = light->color[i] * light->intensity;
    if (node->moves) {
        look.owner = (uint32_t)(node - usd->nodes.items) + 1;
        look.ordinal = (uint32_t)node->instances.used;
    }
    wt_instance_desc desc = wt_instance_defaults();
    desc.name = light->name;
    desc.mesh = usd->lamp_meshes[tube];
    desc.transform = light->transform;
    desc.visible = light->visible;
    desc.moves = node->moves;
    WT_TRY(wt_usd_find_look(usd, look, &desc.material, error));
    return wt_usd_put_instance(usd, node, &desc, error);
}

// The schema's sizeFactor: the irradiance that a radiance of 1 gives.
static float distant_size(float diameter_radians) {
    double half = diameter_radians / 2.0, sine_squared = sin(half) * sin(half);
    return half == 0 ? 1 : (float)(WT_PI * (half <= WT_PI / 2 ? sine_squared : 2 - sine_squared));
}

// Where a spot must start to fade to give the light's power. UsdLux fades by a smoothstep in the
// angle, and a flat light by the cosine too; a spot fades by a square in the cosine.
static float inner_cone(const wt_usd_light *light, double outer) {
    enum { STEPS = 64 };
    bool flat = light->kind != WT_USD_SPHERE;
    double start = outer * (1 - light->shaping.cone_softness), step = (outer - start) / STEPS;
    double power = flat ? sin(start) * sin(start) / 2 : 1 - cos(start); // over 2 pi
    for (int i = 0; i < STEPS; i++) {
        double t = (i + 0.5) / STEPS, angle = start + (i + 0.5) * step;
        power += (1 - t * t * (3 - 2 * t)) * (flat ? cos(angle) : 1) * sin(angle) * step;
    }
    double cosine = 1.5 * (1 - power) - cos(outer) / 2;
    return (float)fmin(acos(WT_CLAMP(cosine, -1, 1)), outer);
}

wt_status wt_usd_place_light(wt_usd *usd, wt_usd_node *node, const wt_transform *world, bool shown,
                             wt_error *error) {
    wt_usd_light *light = node->light;
    if (light->kind == WT_USD_DOME) return place_dome(usd, light, world, shown, error);
    wt_light_desc desc = wt_light_defaults();
    desc.name = node->prim->path;
    desc.transform = *world;
    desc.visible = shown;
    desc.moves = node->moves;
    memcpy(desc.color, light->radiance, sizeof desc.color);
    if (light->kind == WT_USD_DISTANT) {
        desc.type = WT_LIGHT_DIRECTIONAL;
        desc.angular_diameter_radians = fminf(light->angle, (float)WT_PI);
        if (!light->normalize) desc.intensity = distant_size(light->angle);
        return wt_usd_put_light(usd, node, &desc, error);
    }
    wt_transform shaped = *world;
    for (int i = 0; i < 9; i++) shaped.m[i / 3][i % 3] *= light->size[i % 3];
    // Normalising divides by the area in the stage's units.
    double area = area_of(light->kind, &shaped), unit = usd->metrics.meters_per_unit,
           radiance_times_area = light->normalize ? unit * unit : area;
    if (light->material == WT_USD_NONE && area == 0) {
        desc.type = has_cone(light) ? WT_LIGHT_SPOT : WT_LIGHT_POINT;
        desc.intensity = (float)(radiance_times_area / (light->kind == WT_USD_SPHERE ? 4 : 1));
        desc.outer_cone_radians = light->shaping.cone_radians;
        desc.inner_cone_radians = has_cone(light) ? inner_cone(light, desc.outer_cone_radians) : 0;
        return wt_usd_put_light(usd, node, &desc, error);
    }
    desc.type = light->kind == WT_USD_SPHERE ? WT_LIGHT_SPHERE
                : light->kind == WT_USD_DISK ? WT_LIGHT_DISK
                                             : WT_LIGHT_RECTANGLE;
    desc.transform = shaped;
    desc.radius = 1;
    desc.shaping = light->shaping;
    desc.intensity = area > 0 ? (float)(radiance_times_area / area) : 0;
    if (light->material != WT_USD_NONE) {
        WT_TRY(place_lamp(usd, node, &desc, error));
        desc.visible = false; // it only marks the scene as one that has a light
    }
    return wt_usd_put_light(usd, node, &desc, error);
}
