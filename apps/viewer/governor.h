// Chooses each moving frame's quality so that it takes the target time. It reads no clock.
#ifndef WT_VIEWER_GOVERNOR_H
#define WT_VIEWER_GOVERNOR_H

#include <stdint.h>

#define GOVERNOR_LEAST_SCALE 0.125
enum { GOVERNOR_MOST_SAMPLES = 256 };

typedef struct quality {
    double scale; // of each side of the picture, up to 1
    uint32_t bounces, samples;
} quality;

typedef struct governor_goal {
    double frame_ms;
    uint32_t bounces, samples; // the most that a frame may have
} governor_goal;

typedef struct governor {
    quality quality;                 // for the next frame
    double recent_ms[32];            // at that quality, the newest first
    uint32_t frames;                 // how many of those there are
    double jitter;                   // by what share neighbouring frames differ
    double earlier_work, earlier_ms; // before the last change
} governor;

// `sample_ms` is a guess at one sample of the whole picture, with all its bounces; 0 for none.
governor governor_start(governor_goal goal, double sample_ms);
// The state after a frame at `g.quality` took `frame_ms`.
governor governor_step(governor g, governor_goal goal, double frame_ms);

#endif
