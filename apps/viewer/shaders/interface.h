// What the window's shaders share with the host.
#ifndef WT_VIEWER_SHADERS_INTERFACE_H
#define WT_VIEWER_SHADERS_INTERFACE_H

// How the screen takes its colours.
#define ENCODING_SRGB 0
#define ENCODING_SCRGB 1 // linear Rec. 709, where 1 is 80 nits
#define ENCODING_PQ 2    // Rec. 2020 through SMPTE ST 2084
#define ENCODING_COUNT 3

#define WHITE_NITS 203.0 // of paper, on an HDR screen

#define TONEMAP_DONE (-1) // the picture holds sRGB codes, and no radiance

// The push constants of the picture. All are four bytes, so C and GLSL lay them out alike.
struct canvas_push {
    int encoding;
    int tonemap;    // a wt_tonemap, or TONEMAP_DONE
    float headroom; // the screen's brightest over its white
    float checker;  // pixels along a square of the backdrop
};

#endif
