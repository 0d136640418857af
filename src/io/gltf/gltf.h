// The importer for .gltf and .glb files.
#ifndef WT_IO_GLTF_GLTF_H
#define WT_IO_GLTF_GLTF_H

#include "io/import.h"

wt_status wt_import_gltf(wt_import *import, wt_error *error);

#endif
