// Writes demo.gltf and demo.bin into the current folder: a still life of parametric surfaces.
#include <jansson.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>

typedef struct point {
    double x, y, z;
} point;

static point add(point a, point b, double scale) {
    return (point){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static point unit(point a) {
    return add((point){0}, a, 1 / sqrt(a.x * a.x + a.y * a.y + a.z * a.z));
}

static point unit_cross(point a, point b) {
    return unit((point){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x});
}

// Each surface maps the unit square, and faces along d/du x d/dv.
typedef point surface(double u, double v);

static point revolve(double u, double radius, double height) {
    return (point){radius * sin(2 * M_PI * u), height, radius * cos(2 * M_PI * u)};
}

static point square(double u, double v) {
    return (point){2 * u - 1, 2 * v - 1, 0};
}

// Of radius 1, resting on the origin.
static point ball(double u, double v) {
    return revolve(u, sin(M_PI * v), 1 - cos(M_PI * v));
}

// Of radius 1, with its top at the origin: a side, a rounded edge and the top.
static point podium(double u, double v) {
    const double edge = 0.03, angle = (v - 0.125) / 0.75 * M_PI / 2;
    if (v < 0.125) return revolve(u, 1, -edge - 24 * (0.125 - v));
    if (v > 0.875) return revolve(u, (1 - edge) * 8 * (1 - v), 0);
    return revolve(u, 1 - edge + edge * cos(angle), edge * (sin(angle) - 1));
}

// Of height 1, with ribs that twist up its belly.
static point vase(double u, double v) {
    double belly = exp(-pow((v - 0.3) / 0.29, 2));
    double radius = 0.05 + 0.19 * belly + 0.05 * pow(v, 9);
    return revolve(u, radius + 0.008 * belly * cos(2 * M_PI * (14 * u - 3 * v)), v);
}

static point trefoil(double t) {
    t *= 2 * M_PI;
    return (point){sin(t) + 2 * sin(2 * t), cos(t) - 2 * cos(2 * t), -1.15 * sin(3 * t)};
}

// A tube about the trefoil, resting on two of its lobes.
static point knot(double u, double v) {
    point along = add(trefoil(v + 1e-4), trefoil(v - 1e-4), -1);
    point side = unit_cross(along, (point){0, 0, 1}), up = unit_cross(along, side);
    point p = add(add(trefoil(v), side, 0.56 * cos(2 * M_PI * u)), up, 0.56 * sin(2 * M_PI * u));
    return (point){-p.x, 2.62 - p.y, p.z};
}

// A wall 8 m wide and 4 m high, of upright reeds.
static point reeds(double u, double v) {
    return (point){8 * u - 4, 4 * v, 0.05 * sqrt(0.02 + pow(sin(M_PI * 50 * u), 2))};
}

static FILE *bin;
static json_t *views, *accessors, *meshes, *materials, *nodes;

static int append(json_t *array, json_t *item) {
    json_array_append_new(array, item);
    return (int)json_array_size(array) - 1;
}

static json_t *triple(point p) {
    return json_pack("[fff]", p.x, p.y, p.z);
}

// Describes what was written since `start`, and returns the accessor's index.
static int add_accessor(long start, int count, const char *type, int component) {
    int view = append(views, json_pack("{si si si}", "buffer", 0, "byteOffset", (int)start,
                                       "byteLength", (int)(ftell(bin) - start)));
    return append(accessors, json_pack("{si si ss si}", "bufferView", view, "count", count, "type",
                                       type, "componentType", component));
}

// From just inside the square, where a pole still has a normal.
static point normal_at(surface *shape, double u, double v) {
    const double step = 1e-6;
    v = fmin(fmax(v, 1e-4), 1 - 1e-4);
    return unit_cross(add(shape(u + step, v), shape(u - step, v), -1),
                      add(shape(u, v + step), shape(u, v - step), -1));
}

static int add_vertices(surface *shape, int columns, int rows, int normals) {
    long start = ftell(bin);
    point low = {INFINITY, INFINITY, INFINITY}, high = {-INFINITY, -INFINITY, -INFINITY};
    for (int j = 0; j <= rows; j++)
        for (int i = 0; i <= columns; i++) {
            double u = (double)i / columns, v = (double)j / rows;
            point p = normals ? normal_at(shape, u, v) : shape(u, v);
            float f[3] = {(float)p.x, (float)p.y, (float)p.z};
            fwrite(f, sizeof f, 1, bin);
            low = (point){fmin(low.x, f[0]), fmin(low.y, f[1]), fmin(low.z, f[2])};
            high = (point){fmax(high.x, f[0]), fmax(high.y, f[1]), fmax(high.z, f[2])};
        }
    int accessor = add_accessor(start, (columns + 1) * (rows + 1), "VEC3", 5126);
    json_object_update_new(json_array_get(accessors, accessor),
                           json_pack("{so so}", "min", triple(low), "max", triple(high)));
    return accessor;
}

// Returns a glTF primitive with no material yet.
static json_t *tessellate(surface *shape, int columns, int rows) {
    int positions = add_vertices(shape, columns, rows, 0);
    int normals = add_vertices(shape, columns, rows, 1);
    long start = ftell(bin);
    for (int j = 0; j < rows; j++)
        for (int i = 0; i < columns; i++) {
            uint32_t a = j * (columns + 1) + i, b = a + columns + 1;
            fwrite((uint32_t[]){a, a + 1, b + 1, a, b + 1, b}, sizeof a, 6, bin);
        }
    return json_pack("{s{si si} si}", "attributes", "POSITION", positions, "NORMAL", normals,
                     "indices", add_accessor(start, 6 * columns * rows, "SCALAR", 5125));
}

// `more` is JSON text for the material's other properties.
static int add_material(const char *name, point color, double metallic, double roughness,
                        const char *more) {
    json_t *material = json_pack("{ss s{s[ffff] sf sf}}", "name", name, "pbrMetallicRoughness",
                                 "baseColorFactor", color.x, color.y, color.z, 1.0,
                                 "metallicFactor", metallic, "roughnessFactor", roughness);
    json_object_update_new(material, json_loads(more, 0, NULL));
    return append(materials, material);
}

static int add_lamp(const char *name, point color, double strength) {
    int lamp = add_material(name, (point){0}, 0, 1, "{}");
    json_object_update_new(json_array_get(materials, lamp),
                           json_pack("{so s{s{sf}}}", "emissiveFactor", triple(color), "extensions",
                                     "KHR_materials_emissive_strength", "emissiveStrength",
                                     strength));
    return lamp;
}

// Tilts about X, then turns about Y; both in degrees.
static json_t *add_node(const char *name, point at, double scale, double tilt, double turn) {
    double x = tilt * M_PI / 360, y = turn * M_PI / 360;
    json_t *node = json_pack("{ss so so s[ffff]}", "name", name, "translation", triple(at), "scale",
                             triple((point){scale, scale, scale}), "rotation", cos(y) * sin(x),
                             sin(y) * cos(x), -sin(y) * sin(x), cos(y) * cos(x));
    append(nodes, node);
    return node;
}

static void place(json_t *shape, int material, json_t *node) {
    json_t *primitive = json_copy(shape);
    json_object_set_new(primitive, "material", json_integer(material));
    int mesh = append(meshes, json_pack("{s[o]}", "primitives", primitive));
    json_object_set_new(node, "mesh", json_integer(mesh));
}

static void compose(void) {
    int plaster = add_material("plaster", (point){0.8, 0.74, 0.66}, 0, 1, "{}");
    int clay = add_material("clay", (point){0.75, 0.2, 0.09}, 0, 1, "{}");
    int teal = add_material("teal", (point){0.04, 0.26, 0.28}, 0, 0.6, "{}");
    int gold = add_material("gold", (point){1, 0.74, 0.32}, 1, 0.24, "{}");
    int steel = add_material("steel", (point){0.85, 0.86, 0.88}, 1, 0.06, "{}");
    int glaze =
        add_material("glaze", (point){0.85, 0.85, 0.82}, 0, 0.12, "{\"doubleSided\": true}");
    int coral = add_material("coral", (point){0.8, 0.06, 0.03}, 0, 0.2, "{}");
    int glass = add_material("glass", (point){1, 1, 1}, 0, 0,
                             "{\"extensions\": {"
                             "\"KHR_materials_transmission\": {\"transmissionFactor\": 1},"
                             "\"KHR_materials_volume\": {\"thicknessFactor\": 1}}}");
    int sun = add_lamp("warm lamp", (point){1, 0.95, 0.88}, 6.5);
    int sky = add_lamp("cool lamp", (point){0.8, 0.9, 1}, 1.1);
    json_t *flat = tessellate(square, 1, 1), *sphere = tessellate(ball, 64, 32);
    json_t *drum = tessellate(podium, 96, 8), *wall = tessellate(reeds, 500, 1);
    json_t *tube = tessellate(knot, 24, 240), *pot = tessellate(vase, 112, 48);

    place(flat, plaster, add_node("floor", (point){0, 0, 3}, 5, -90, 0));
    place(wall, teal, add_node("back wall", (point){0, 0, -1.1}, 1, 0, 0));
    place(flat, clay, add_node("side wall", (point){1.75, 2, 0.5}, 2, 0, -90));
    place(flat, sun, add_node("key light", (point){-3, 2.8, 1.9}, 1.5, 33, 118));
    place(flat, sky, add_node("fill light", (point){0.8, 3.6, 4.2}, 2.4, 50, 185));
    place(drum, plaster, add_node("middle podium", (point){0.05, 0.3, -0.1}, 0.62, 0, 0));
    place(drum, clay, add_node("left podium", (point){-0.95, 0.13, 0.35}, 0.5, 0, 0));
    place(drum, plaster, add_node("right podium", (point){1.13, 0.52, -0.45}, 0.36, 0, 0));
    place(tube, gold, add_node("knot", (point){0.05, 0.3, -0.1}, 0.165, 0, -8));
    place(pot, glaze, add_node("vase", (point){1.13, 0.52, -0.45}, 0.95, 0, 0));
    place(sphere, glass, add_node("glass ball", (point){-0.95, 0.13, 0.35}, 0.33, 0, 0));
    place(sphere, steel, add_node("steel ball", (point){0.95, 0, 0.55}, 0.2, 0, 0));
    place(sphere, coral, add_node("coral ball", (point){-0.25, 0, 0.9}, 0.1, 0, 0));
    place(sphere, glass, add_node("marble", (point){0.25, 0, 0.85}, 0.08, 0, 0));
    json_object_set_new(add_node("camera", (point){-0.6, 1.25, 4.9}, 1, -8, -7.5), "camera",
                        json_integer(0));
    json_t *shapes[] = {flat, sphere, drum, wall, tube, pot};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) json_decref(shapes[i]);
}

int main(void) {
    bin = fopen("demo.bin", "wb");
    if (!bin) {
        perror("demo.bin");
        return 1;
    }
    views = json_array(), accessors = json_array(), meshes = json_array();
    materials = json_array(), nodes = json_array();
    compose();
    json_t *roots = json_array();
    for (size_t i = 0; i < json_array_size(nodes); i++) append(roots, json_integer((int)i));
    json_t *gltf =
        json_pack("{s{ss} s[sss] si s[{so}] so so so so so s[{ss si}] s[{ss ss s{sf sf sf}}]}",
                  "asset", "version", "2.0", "extensionsUsed", "KHR_materials_emissive_strength",
                  "KHR_materials_transmission", "KHR_materials_volume", "scene", 0, "scenes",
                  "nodes", roots, "nodes", nodes, "meshes", meshes, "materials", materials,
                  "accessors", accessors, "bufferViews", views, "buffers", "uri", "demo.bin",
                  "byteLength", (int)ftell(bin), "cameras", "name", "camera", "type", "perspective",
                  "perspective", "yfov", 0.44, "aspectRatio", 16.0 / 9, "znear", 0.1);
    int failed = ferror(bin) | fclose(bin) | json_dump_file(gltf, "demo.gltf", JSON_INDENT(1));
    if (failed) perror("demo.gltf");
    json_decref(gltf);
    return failed != 0;
}
