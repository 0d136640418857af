// The layout of the albedo tables, which tools/albedo_tables.c computes during the build.
//
// They are a stack of slices. A column is a view angle, a row is a roughness, and a cell is two
// unorm16. shaders/bsdf/microfacet.glsl maps parameters to coordinates.
#ifndef WT_INTEROP_ALBEDO_H
#define WT_INTEROP_ALBEDO_H

#define WT_ALBEDO_COLUMNS 32u
#define WT_ALBEDO_ROWS 32u
#define WT_ALBEDO_INDICES 40u  // slices for relative indices above 1, and as many for those below
#define WT_ALBEDO_ASPECTS 10u  // ratios of the two roughnesses
#define WT_ALBEDO_AZIMUTHS 13u // views for each ratio

// GGX reflection: the albedo with a Fresnel term of 1, and a correction to that times the view's
// (1 - cosine)^5, which gives the albedo with each facet's. [-1, 1] is stored as [0, 1].
#define WT_ALBEDO_GGX 0u
// Sheen: the square root of a sixteenth of its albedo.
#define WT_ALBEDO_SHEEN 1u
// GGX reflection and refraction together: with total reflection only, and with Fresnel's.
#define WT_ALBEDO_GLASS 2u
// As WT_ALBEDO_GGX, with wt_albedo_schlick_guess for the view's (1 - cosine)^5.
#define WT_ALBEDO_ANISOTROPIC (WT_ALBEDO_GLASS + 2u * WT_ALBEDO_INDICES)
#define WT_ALBEDO_SLICES (WT_ALBEDO_ANISOTROPIC + WT_ALBEDO_ASPECTS * WT_ALBEDO_AZIMUTHS)
#define WT_ALBEDO_CELLS (WT_ALBEDO_SLICES * WT_ALBEDO_ROWS * WT_ALBEDO_COLUMNS)

#endif
