// The importer of USD stages.
#ifndef WT_IO_USD_USD_H
#define WT_IO_USD_USD_H

#include "io/import.h"

wt_importer wt_import_usd;

#endif
