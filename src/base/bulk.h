// Copying and paging in large blocks of memory, on all cores.
#ifndef WT_BASE_BULK_H
#define WT_BASE_BULK_H

#include <stddef.h>

void wt_bulk_copy(void *to, const void *from, size_t bytes);
// Maps the pages of fresh memory, whose contents are lost. Threads that fill it in small pieces
// would otherwise meet on the same huge page, and each clear one of its own.
void wt_bulk_page_in(void *memory, size_t bytes);

#endif
