// Converting linear colours from other primaries to Rec. 709.
#ifndef WT_IO_IMAGE_PRIMARIES_H
#define WT_IO_IMAGE_PRIMARIES_H

#include "wavetrace/image.h"

// `xy` holds the CIE chromaticities of red, green, blue and white. White stays white. Leaves the
// four-channel float image as it is if they are Rec. 709's, or span no colour space.
void wt_image_convert_primaries(wt_image *rgba, const double xy[4][2]);

#endif
