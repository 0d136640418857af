#include "io/ply/header.h"

#include "base/error.h"

#include <string.h>

static wt_status take_type(wt_text *line, wt_ply_type *type, wt_error *error) {
    static const char *const names[][2] = {
        {"char", "int8"}, {"uchar", "uint8"}, {"short", "int16"},   {"ushort", "uint16"},
        {"int", "int32"}, {"uint", "uint32"}, {"float", "float32"}, {"double", "float64"}};
    wt_text word = wt_text_take_word(line);
    for (size_t i = 0; i < WT_COUNT(names); i++) {
        *type = (wt_ply_type)i;
        if (wt_text_is(word, names[i][0]) || wt_text_is(word, names[i][1])) return WT_OK;
    }
    return wt_fail(error, WT_ERROR_INVALID_DATA, "\"%.*s\" is not a type", WT_TEXT_QUOTE(word));
}

static wt_ply_role find_role(wt_text name, bool list) {
    static const char *const names[WT_PLY_ROLE_COUNT][4] = {
        [WT_PLY_POSITION] = {"x"},
        {"y"},
        {"z"},
        [WT_PLY_NORMAL] = {"nx", "normal_x"},
        {"ny", "normal_y"},
        {"nz", "normal_z"},
        [WT_PLY_COLOR] = {"red", "r", "diffuse_red"},
        {"green", "g", "diffuse_green"},
        {"blue", "b", "diffuse_blue"},
        [WT_PLY_UV] = {"s", "u", "texture_u", "texture_s"},
        {"t", "v", "texture_v", "texture_t"},
        [WT_PLY_TEXTURE_NUMBER] = {"texnumber"},
        [WT_PLY_INDICES] = {"vertex_indices", "vertex_index"},
        [WT_PLY_CORNER_UVS] = {"texcoord"},
    };
    for (int role = 0; role < WT_PLY_ROLE_COUNT; role++)
        for (int i = 0; i < 4 && names[role][i]; i++)
            if (list == (role > WT_PLY_UNUSED) && wt_text_is(name, names[role][i]))
                return (wt_ply_role)role;
    return WT_PLY_UNUSED;
}

static wt_status add_property(wt_ply_header *header, wt_text line, wt_error *error) {
    if (!header->elements.count)
        return wt_fail(error, WT_ERROR_INVALID_DATA, "a property comes before any element");
    wt_ply_element *element = &header->elements.items[header->elements.count - 1];
    wt_text rest = line;
    wt_ply_property property = {.list = wt_text_is(wt_text_take_word(&rest), "list")};
    if (property.list) {
        line = rest;
        WT_TRY(take_type(&line, &property.count_type, error));
    }
    WT_TRY(take_type(&line, &property.type, error));
    property.role = find_role(wt_text_take_word(&line), property.list);
    if (wt_ply_has(element, property.role, 1)) property.role = WT_PLY_UNUSED; // the first counts
    element->roles |= 1u << property.role;
    if (property.role == WT_PLY_COLOR)
        element->color_scale = property.type >= WT_PLY_F32   ? 1
                               : property.type == WT_PLY_U16 ? 1 / 65535.0f
                                                             : 1 / 255.0f;
    return wt_array_push(&element->properties, property) ? WT_OK : wt_fail_memory(error);
}

static wt_status add_element(wt_ply_header *header, wt_text line, wt_error *error) {
    wt_ply_element element = {.name = wt_text_take_word(&line)};
    int64_t count;
    if (!wt_text_take_integer(&line, &count) || count < 0 || wt_text_skip_space(&line))
        return wt_fail(error, WT_ERROR_INVALID_DATA, "element \"%.*s\" has no valid count",
                       WT_TEXT_QUOTE(element.name));
    element.count = (uint64_t)count;
    return wt_array_push(&header->elements, element) ? WT_OK : wt_fail_memory(error);
}

static wt_status add_comment(wt_ply_header *header, wt_text line, wt_error *error) {
    if (!wt_text_is(wt_text_take_word(&line), "TextureFile") || !wt_text_skip_space(&line))
        return WT_OK;
    line = wt_text_trim(line);
    char *name = strndup(line.at, wt_text_size(line));
    if (name && wt_array_push(&header->textures, (wt_import_image){.reference = name}))
        return WT_OK;
    free(name);
    return wt_fail_memory(error);
}

static wt_status set_encoding(wt_ply_header *header, wt_text line, wt_error *error) {
    static const char *const names[] = {"ascii", "binary_little_endian", "binary_big_endian"};
    wt_text word = wt_text_take_word(&line);
    for (size_t i = 0; i < WT_COUNT(names); i++) {
        header->encoding = (wt_ply_encoding)i;
        if (wt_text_is(word, names[i])) return WT_OK;
    }
    return wt_fail(error, WT_ERROR_UNSUPPORTED, "the format \"%.*s\" is unknown",
                   WT_TEXT_QUOTE(word));
}

// Old exporters write remarks with no keyword, so other lines are skipped; but not a keyword that a
// no-break space or the like has spoilt.
static wt_status check_other(wt_text word, wt_error *error) {
    for (const char *at = word.at; at < word.end; at++)
        if (*at & 0x80)
            return wt_fail(error, WT_ERROR_INVALID_DATA, "\"%.*s\" is no keyword: it is not ASCII",
                           WT_TEXT_QUOTE(word));
    return WT_OK;
}

wt_status wt_ply_take_header(const wt_file *file, wt_text *text, wt_ply_header *header,
                             wt_error *error) {
    enum { MAX_HEADER_BYTES = 1 << 20 };
    if (!wt_text_is(wt_text_take_word(text), "ply"))
        return wt_fail(error, WT_ERROR_INVALID_DATA,
                       "it is no PLY file: it does not start with \"ply\"");
    for (const char *start = text->at; text->at < text->end;) {
        if (text->at - start > MAX_HEADER_BYTES)
            return wt_fail(error, WT_ERROR_LIMIT, "its header does not end within %d bytes",
                           MAX_HEADER_BYTES);
        wt_text line = wt_text_take_line(text), word = wt_text_take_word(&line);
        if (wt_text_is(word, "end_header")) return WT_OK;
        wt_status status = wt_text_is(word, "property")  ? add_property(header, line, error)
                           : wt_text_is(word, "element") ? add_element(header, line, error)
                           : wt_text_is(word, "comment") ? add_comment(header, line, error)
                           : wt_text_is(word, "format")  ? set_encoding(header, line, error)
                                                         : check_other(word, error);
        WT_TRY(wt_model_line_context(file, word.at, status, error));
    }
    return wt_fail(error, WT_ERROR_INVALID_DATA,
                   "it is truncated: its header has no \"end_header\"");
}

void wt_ply_header_release(wt_ply_header *header) {
    for (size_t i = 0; i < header->elements.count; i++)
        free(header->elements.items[i].properties.items);
    for (size_t i = 0; i < header->textures.count; i++)
        free((void *)header->textures.items[i].reference);
    free(header->elements.items);
    free(header->textures.items);
}
