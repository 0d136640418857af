// A fast 64-bit hash, for telling contents apart. It is not cryptographic.
#ifndef WT_BASE_HASH_H
#define WT_BASE_HASH_H

#include <stdint.h>
#include <string.h>

static inline uint64_t wt_hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93u;
    return hash ^ hash >> 29;
}

// Continues `hash`, which may start as any number.
static inline uint64_t wt_hash_bytes(uint64_t hash, const void *data, size_t bytes) {
    size_t whole = bytes - bytes % sizeof(uint64_t);
    for (size_t at = 0; at < whole; at += sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, (const char *)data + at, sizeof word);
        hash = wt_hash_word(hash, word);
    }
    uint64_t rest = 0;
    if (whole < bytes) memcpy(&rest, (const char *)data + whole, bytes - whole);
    return wt_hash_word(hash + bytes, rest);
}

// MurmurHash3's 32-bit finaliser.
static inline uint32_t wt_hash_finish32(uint32_t x) {
    x = (x ^ x >> 16) * 0x85ebca6bu;
    x = (x ^ x >> 13) * 0xc2b2ae35u;
    return x ^ x >> 16;
}

#endif
