// Numbers stored in files, at any alignment and in either byte order.
#ifndef WT_IO_BYTES_H
#define WT_IO_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the host must be little-endian");

static inline uint16_t wt_load_u16(const void *at, bool big_endian) {
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return big_endian ? __builtin_bswap16(value) : value;
}

static inline uint32_t wt_load_u32(const void *at, bool big_endian) {
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return big_endian ? __builtin_bswap32(value) : value;
}

static inline float wt_load_f32(const void *at, bool big_endian) {
    uint32_t bits = wt_load_u32(at, big_endian);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline double wt_load_f64(const void *at, bool big_endian) {
    uint64_t bits;
    memcpy(&bits, at, sizeof bits);
    if (big_endian) bits = __builtin_bswap64(bits);
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
