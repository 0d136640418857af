// Writing PNG. libpng compresses on one core, so here each strip of rows is deflated on its own,
// ends on a byte boundary and becomes one IDAT chunk; together they are one zlib stream.
#include "base/error.h"
#include "base/memory.h"
#include "base/parallel.h"
#include "base/vector.h"
#include "io/image/codecs.h"

#include <string.h>
#include <zlib.h>

enum { STRIP_BYTES = 128 << 10, FILTER_PAETH = 4, CHUNK_HEAD = 8, CHUNK_FRAME = 12 };

typedef struct strip {
    uint8_t *chunk;
    size_t chunk_bytes, raw_bytes;
    uLong adler;
} strip;

typedef struct encoding {
    const wt_image *image;
    size_t pixel_bytes; // in the file: 3, or 4 with alpha
    uint32_t strip_rows;
    strip *strips;
} encoding;

static void store_u32(uint8_t *at, uint32_t value) {
    for (int i = 0; i < 4; i++) at[i] = (uint8_t)(value >> (24 - 8 * i));
}

// Frames the `size` bytes at `chunk` + CHUNK_HEAD, and returns the size of the whole.
static size_t frame_chunk(uint8_t *chunk, const char type[4], size_t size) {
    store_u32(chunk, (uint32_t)size);
    memcpy(chunk + 4, type, 4);
    store_u32(chunk + CHUNK_HEAD + size, (uint32_t)crc32_z(0, chunk + 4, size + 4));
    return size + CHUNK_FRAME;
}

static size_t put_chunk(uint8_t *chunk, const char type[4], const void *data, size_t size) {
    memcpy(chunk + CHUNK_HEAD, data, size);
    return frame_chunk(chunk, type, size);
}

static void copy_row(const encoding *job, uint32_t y, uint8_t *row) {
    const wt_image *image = job->image;
    size_t width = image->width, channels = image->channels;
    const uint8_t *from = (const uint8_t *)image->pixels + y * width * channels;
    if (channels == job->pixel_bytes)
        memcpy(row, from, width * channels);
    else
        for (size_t x = 0; x < width; x++) memcpy(row + 3 * x, from + channels * x, 3);
}

// Both rows start with a black pixel, which stands left of the picture.
static void filter_row(const uint8_t *above, const uint8_t *row, size_t size, size_t step,
                       uint8_t *restrict out) {
    for (size_t i = 0; i < size; i++) {
        int a = row[i], b = above[i + step], c = above[i];
        int from_a = abs(b - c), from_b = abs(a - c), from_c = abs(a + b - 2 * c);
        int other = from_b <= from_c ? b : c;
        out[i] = (uint8_t)(row[i + step] - (from_a <= WT_MIN(from_b, from_c) ? a : other));
    }
}

static bool deflate_strip(uint8_t *raw, strip *out) {
    // Filtered renders hold noise and flat runs; a search for other matches finds little.
    z_stream stream = {0};
    if (deflateInit2(&stream, 1, Z_DEFLATED, -15, 8, Z_RLE) != Z_OK) return false;
    size_t room = deflateBound(&stream, out->raw_bytes) + 16; // and the flush marker
    out->chunk = malloc(room + CHUNK_FRAME);
    bool done = out->chunk != NULL;
    if (done) {
        stream.next_in = raw;
        stream.avail_in = (uInt)out->raw_bytes;
        stream.next_out = out->chunk + CHUNK_HEAD;
        stream.avail_out = (uInt)room;
        done = deflate(&stream, Z_SYNC_FLUSH) == Z_OK && stream.avail_out > 0;
        out->chunk_bytes = frame_chunk(out->chunk, "IDAT", stream.total_out);
        out->adler = adler32_z(1, raw, out->raw_bytes);
    }
    deflateEnd(&stream);
    return done;
}

static wt_status encode_strip(void *context, size_t index, wt_error *error) {
    const encoding *job = context;
    const wt_image *image = job->image;
    strip *out = &job->strips[index];
    uint32_t first = (uint32_t)index * job->strip_rows;
    uint32_t rows = WT_MIN(job->strip_rows, image->height - first);
    size_t step = job->pixel_bytes, row_bytes = image->width * step;
    out->raw_bytes = rows * (row_bytes + 1);
    uint8_t *raw = wt_allocate_zeroed(out->raw_bytes + 2 * (row_bytes + step), 1);
    if (!raw) return wt_fail_memory(error);
    uint8_t *lines[2] = {raw + out->raw_bytes, raw + out->raw_bytes + row_bytes + step};
    if (first) copy_row(job, first - 1, lines[1] + step);
    for (uint32_t y = 0; y < rows; y++) {
        uint8_t *filtered = raw + y * (row_bytes + 1);
        copy_row(job, first + y, lines[y & 1] + step);
        filtered[0] = FILTER_PAETH;
        filter_row(lines[~y & 1], lines[y & 1], row_bytes, step, filtered + 1);
    }
    bool done = deflate_strip(raw, out);
    free(raw);
    return done ? WT_OK : wt_fail_memory(error);
}

static wt_status write_file(const encoding *job, size_t count, const char *comment,
                            const wt_output *output, wt_error *error) {
    uint8_t header[13] = {[8] = 8, [9] = job->pixel_bytes == 4 ? 6 : 2}; // 8 bits, RGBA or RGB
    store_u32(header, job->image->width);
    store_u32(header + 4, job->image->height);
    uint8_t chunks[384] = "\x89PNG\r\n\x1A\n";
    size_t offset = 8;
    offset += put_chunk(chunks + offset, "IHDR", header, sizeof header);
    offset += put_chunk(chunks + offset, "sRGB", "\0", 1); // perceptual intent
    if (comment) {
        char text[264] = "Comment";
        size_t length = strnlen(comment, 255);
        memcpy(text + 8, comment, length);
        offset += put_chunk(chunks + offset, "tEXt", text, 8 + length);
    }
    offset += put_chunk(chunks + offset, "IDAT", "\x78\x01", 2); // zlib's header
    WT_TRY(wt_output_write(output, 0, chunks, offset, error));

    uLong adler = 1;
    for (const strip *s = job->strips; s < job->strips + count; s++) {
        WT_TRY(wt_output_write(output, offset, s->chunk, s->chunk_bytes, error));
        offset += s->chunk_bytes;
        adler = adler32_combine(adler, s->adler, (z_off_t)s->raw_bytes);
    }
    uint8_t ending[6] = {3, 0}; // an empty final block, then the checksum
    store_u32(ending + 2, (uint32_t)adler);
    size_t size = put_chunk(chunks, "IDAT", ending, sizeof ending);
    size += frame_chunk(chunks + size, "IEND", 0);
    return wt_output_write(output, offset, chunks, size, error);
}

wt_status wt_png_encode(const wt_image_output *picture, const wt_output *output, wt_error *error) {
    const wt_image *image = picture->layers[0].image;
    const char *letters = picture->layers[0].channels;
    size_t step = image->channels == 4 && letters && letters[3] == 'A' ? 4 : 3;
    encoding job = {image, step, (uint32_t)wt_divide_up(STRIP_BYTES, image->width * step), NULL};
    size_t count = wt_divide_up(image->height, job.strip_rows);
    job.strips = wt_allocate_zeroed(count, sizeof *job.strips);
    if (!job.strips) return wt_fail_memory(error);
    wt_status status = wt_parallel_tasks(count, encode_strip, &job, error);
    if (status == WT_OK) status = write_file(&job, count, picture->comment, output, error);
    for (size_t i = 0; i < count; i++) free(job.strips[i].chunk);
    free(job.strips);
    return status;
}
