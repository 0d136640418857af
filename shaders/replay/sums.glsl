// Sums of derivatives, as 64-bit integers in a unit that follows the batch's brightest path.
#ifndef WT_REPLAY_SUMS_GLSL
#define WT_REPLAY_SUMS_GLSL

#include "interop/replay.h"

// The peak is about 2^24 units. A term is seldom 2^10 peaks, and a batch has under 2^28 terms.
int wt_sum_exponent(uint peak) {
    return clamp(int(peak >> 23) - 127 - 24, -120, 103);
}

void wt_sum_add(wt_gpu_sums sums, uint cell, float units) {
    if (!(abs(units) >= 0.5)) return; // a NaN too
    float size = min(round(abs(units)), 1e15), upper = floor(size * (1.0 / 4294967296.0));
    uint high = uint(upper), low = uint(size - upper * 4294967296.0), carry;
    if (units < 0.0) {
        high = ~high + uint(low == 0u);
        low = -low;
    }
    uaddCarry(atomicAdd(sums.lows.at[cell], low), low, carry);
    if (high + carry != 0u) atomicAdd(sums.highs.at[cell], high + carry);
}

// Returns a cell's units, and clears it.
float wt_sum_take(wt_gpu_sums sums, uint cell) {
    int low = int(sums.lows.at[cell]), high = int(sums.highs.at[cell]);
    sums.lows.at[cell] = sums.highs.at[cell] = 0u;
    return float(high + int(low < 0)) * 4294967296.0 + float(low);
}

#endif
