// The values of wt_debug_view, which the kernel that draws them takes as its WT_MODE.
#ifndef WT_INTEROP_DEBUG_VIEW_H
#define WT_INTEROP_DEBUG_VIEW_H

#define WT_VIEW_ARCHETYPE 1u
#define WT_VIEW_TRAVERSAL_COST 2u
#define WT_VIEW_PATH_LENGTH 3u
#define WT_VIEW_DIRECT_M 4u
#define WT_VIEW_DIRECT_WEIGHT 5u
#define WT_VIEW_LIGHT 6u
#define WT_VIEW_INDIRECT_M 7u
#define WT_VIEW_INDIRECT_WEIGHT 8u
#define WT_VIEW_COVERAGE 9u

#endif
