#include "render/environment.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/transform.h"
#include "render/light_texture.h"

enum { MAX_TEXELS = 1 << 27, ROWS_A_TASK = 8 };

typedef struct tables {
    const wt_image *image;
    uint32_t guide_size;
    wt_vec4 *texels;
    float *sums;
    uint32_t *guides;
    double *rows; // each pass leaves one sum a row here
    double floor; // radiance up to this is left to BSDF sampling
    double scale; // from weight to density
} tables;

static double row_sine(const wt_image *image, size_t row) {
    return sin(WT_PI * ((double)row + 0.5) / image->height);
}

static double sum_rows(const tables *t, size_t count) {
    double total = 0;
    for (size_t row = 0; row < count; row++) total += t->rows[row];
    return total;
}

static void decode_rows(void *context, size_t begin, size_t end) {
    tables *t = context;
    for (size_t row = begin, width = t->image->width; row < end; row++) {
        double sum = 0;
        for (size_t i = row * width; i < (row + 1) * width; i++) {
            wt_vec3 color = wt_emissive_texel(t->image, i);
            t->texels[i] = (wt_vec4){color.x, color.y, color.z, wt_strength(color)};
            sum += t->texels[i].w;
        }
        t->rows[row] = sum * row_sine(t->image, row);
    }
}

static void weigh_rows(void *context, size_t begin, size_t end) {
    tables *t = context;
    for (size_t row = begin, width = t->image->width; row < end; row++) {
        double sine = row_sine(t->image, row), sum = 0;
        for (wt_vec4 *texel = t->texels + row * width; texel < t->texels + (row + 1) * width;
             texel++)
            sum += texel->w = (float)(WT_MAX(texel->w - t->floor, 0) * sine);
        t->rows[row] = sum;
    }
}

static void scale_rows(void *context, size_t begin, size_t end) {
    tables *t = context;
    for (size_t i = begin * t->image->width; i < end * t->image->width; i++)
        t->texels[i].w = (float)(t->texels[i].w * t->scale);
}

static void fill_guide(const tables *t, size_t list, uint32_t cells) {
    const float *sums = t->sums + list * (t->image->width + 1);
    uint32_t *guide = t->guides + list * (t->guide_size + 1), cell = 0;
    for (uint32_t step = 0; step <= t->guide_size; step++) {
        float u = WT_MIN((float)step / (float)t->guide_size, 0x1.fffffep-1f);
        while (cell + 1 < cells && sums[cell + 1] <= u) cell++;
        guide[step] = cell;
    }
}

static double cell_weight(const wt_vec4 *top, const wt_vec4 *bottom, size_t column, size_t width) {
    size_t right = column + 1 == width ? 0 : column + 1;
    return (double)top[column].w + top[right].w + bottom[column].w + bottom[right].w;
}

static void sum_cell_rows(void *context, size_t begin, size_t end) {
    tables *t = context;
    size_t width = t->image->width, height = t->image->height;
    for (size_t row = begin; row < end; row++) {
        const wt_vec4 *top = t->texels + (row ? row - 1 : 0) * width;
        const wt_vec4 *bottom = t->texels + WT_MIN(row, height - 1) * width;
        double total = 0, sum = 0;
        for (size_t x = 0; x < width; x++) total += cell_weight(top, bottom, x, width);
        float *sums = t->sums + row * (width + 1);
        for (size_t x = 0; x < width; x++) {
            sums[x] = total > 0 ? (float)(sum / total) : 0;
            sum += cell_weight(top, bottom, x, width);
        }
        sums[width] = 1;
        fill_guide(t, row, (uint32_t)width);
        t->rows[row] = row == 0 || row == height ? total / 2 : total;
    }
}

// Returns the mean radiance of the part that is drawn. Only what is brighter than the map's mean
// is, since BSDF sampling finds the rest better (Karlik et al. 2019).
static double fill_tables(tables *t) {
    size_t width = t->image->width, height = t->image->height;
    double area = 0;
    for (size_t row = 0; row < height; row++) area += row_sine(t->image, row) * (double)width;
    wt_parallel_for(height, ROWS_A_TASK, decode_rows, t);
    t->floor = 1.001 * sum_rows(t, height) / area;
    wt_parallel_for(height, ROWS_A_TASK, weigh_rows, t);
    double weight = sum_rows(t, height);
    t->scale = weight > 0 ? (double)(width * height) / weight : 0;
    wt_parallel_for(height, ROWS_A_TASK, scale_rows, t);
    wt_parallel_for(height + 1, ROWS_A_TASK, sum_cell_rows, t);

    double total = sum_rows(t, height + 1), sum = 0;
    float *sums = t->sums + (height + 1) * (width + 1);
    for (size_t row = 0; row <= height; row++) {
        sums[row] = total > 0 ? (float)(sum / total) : 0;
        sum += t->rows[row];
    }
    sums[height + 1] = 1;
    fill_guide(t, height + 1, (uint32_t)height + 1);
    return weight / area;
}

static wt_status build_map(wt_environment_map *map, wt_device *device, const wt_image *image,
                           wt_error *error) {
    size_t width = image->width, height = image->height;
    if (width * height > MAX_TEXELS)
        return wt_fail(error, WT_ERROR_LIMIT,
                       "environment: its image is %zux%zu, but may have at most %d texels", width,
                       height, MAX_TEXELS);
    tables t = {.image = image, .guide_size = 1};
    while (t.guide_size < width / 2) t.guide_size *= 2;
    size_t sum_count = (height + 1) * (width + 1) + height + 2;
    size_t guide_count = (height + 2) * (t.guide_size + 1);
    t.texels = wt_allocate(width * height, sizeof *t.texels);
    t.sums = wt_allocate(sum_count, sizeof *t.sums);
    t.guides = wt_allocate(guide_count, sizeof *t.guides);
    t.rows = wt_allocate(height + 1, sizeof *t.rows);
    wt_status status = t.texels && t.sums && t.guides && t.rows ? WT_OK : wt_fail_memory(error);
    if (status == WT_OK) {
        map->guide_size = t.guide_size;
        map->drawn_radiance = fill_tables(&t);
        status = wt_buffer_upload(device, t.texels, width * height * sizeof *t.texels,
                                  "the environment", &map->texels, error);
    }
    if (status == WT_OK)
        status = wt_buffer_upload(device, t.sums, sum_count * sizeof *t.sums,
                                  "the environment's distribution", &map->sums, error);
    if (status == WT_OK)
        status = wt_buffer_upload(device, t.guides, guide_count * sizeof *t.guides,
                                  "the environment's guide tables", &map->guides, error);
    free(t.texels);
    free(t.sums);
    free(t.guides);
    free(t.rows);
    return status;
}

wt_status wt_environment_update(wt_environment_map *map, wt_device *device, const wt_scene *scene,
                                wt_gpu_environment *gpu, wt_error *error) {
    const wt_environment_desc *desc = &scene->environment;
    const wt_image *image = wt_scene_get_image(scene, desc->image);
    *gpu = (wt_gpu_environment){.color = wt_vec3_load(desc->color)};
    uint64_t stamp = image && wt_strength(gpu->color) > 0
                         ? scene->slots[WT_PART_IMAGES].all.items[desc->image.index].stamp
                         : 0;
    if (stamp != map->stamp) wt_environment_release(map);
    if (!stamp) return WT_OK;
    if (!map->stamp) {
        wt_environment_release(map); // what a failed build left
        WT_TRY(build_map(map, device, image, error));
        map->stamp = stamp;
    }
    wt_transform rotation = wt_transform_rigid(&desc->rotation);
    gpu->texels = map->texels.address;
    gpu->sums = map->sums.address;
    gpu->guides = map->guides.address;
    gpu->width = image->width;
    gpu->height = image->height;
    gpu->guide_size = map->guide_size;
    gpu->x = wt_transform_column(&rotation, 0);
    gpu->y = wt_transform_column(&rotation, 1);
    gpu->z = wt_transform_column(&rotation, 2);
    return WT_OK;
}

void wt_environment_release(wt_environment_map *map) {
    wt_buffer_release(&map->guides);
    wt_buffer_release(&map->sums);
    wt_buffer_release(&map->texels);
    *map = (wt_environment_map){0};
}
