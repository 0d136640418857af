// Decoding a URI into bytes or a path.
#include "io/gltf/document.h"

#include <ctype.h>
#include <string.h>

// A % that no two hexadecimal digits follow stands for itself, as exporters often leave it.
static size_t decode_percents(const char *text, char *out) {
    size_t size = 0;
    for (; *text; text++) {
        if (text[0] == '%' && isxdigit((unsigned char)text[1]) &&
            isxdigit((unsigned char)text[2])) {
            out[size++] = (char)strtol((char[]){text[1], text[2], '\0'}, NULL, 16);
            text += 2;
        } else {
            out[size++] = *text;
        }
    }
    out[size] = '\0';
    return size;
}

// In place. Takes both alphabets of RFC 4648, and skips white space and padding.
static bool decode_base64(uint8_t *bytes, size_t *size) {
    static const char alphabet[] =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    uint8_t digits[256];
    memset(digits, 64, sizeof digits);
    for (uint8_t i = 0; i < 64; i++) digits[(uint8_t)alphabet[i]] = i;
    digits['-'] = 62;
    digits['_'] = 63;
    size_t written = 0;
    uint32_t bits = 0, held = 0;
    for (size_t i = 0; i < *size; i++) {
        if (digits[bytes[i]] == 64) {
            if (bytes[i] == '=' || isspace(bytes[i])) continue;
            return false;
        }
        bits = bits << 6 | digits[bytes[i]];
        held += 6;
        if (held < 8) continue;
        held -= 8;
        bytes[written++] = (uint8_t)(bits >> held);
    }
    *size = written;
    return true;
}

wt_status wt_gltf_decode_uri(const char *uri, wt_gltf_bytes *data, char **path, wt_error *error) {
    char *decoded = malloc(strlen(uri) + 1);
    if (!decoded) return wt_fail_memory(error);
    if (strncasecmp(uri, "data:", 5) != 0) {
        *path = decoded;
        size_t length = decode_percents(uri, decoded);
        if (length && length == strlen(decoded)) return WT_OK;
        return wt_invalid(error, "\"uri\" is empty or holds %%00");
    }
    data->bytes = data->owned = decoded;
    const char *comma = strchr(uri, ',');
    if (!comma) return wt_invalid(error, "the data URI has no comma");
    data->size = decode_percents(comma + 1, decoded);
    bool is_base64 = comma - uri >= 7 && strncasecmp(comma - 7, ";base64", 7) == 0;
    if (!is_base64 || decode_base64(data->owned, &data->size)) return WT_OK;
    return wt_invalid(error, "the data URI is not valid base64");
}

void wt_gltf_bytes_release(wt_gltf_bytes *data) {
    free(data->owned);
    wt_file_close(&data->file);
}
