// The whole public API.
#ifndef WAVETRACE_WAVETRACE_H
#define WAVETRACE_WAVETRACE_H

#include "wavetrace/asset.h"
#include "wavetrace/batch.h"
#include "wavetrace/bundle.h"
#include "wavetrace/cluster.h"
#include "wavetrace/denoise.h"
#include "wavetrace/device.h"
#include "wavetrace/display.h"
#include "wavetrace/fit.h"
#include "wavetrace/gradient.h"
#include "wavetrace/group.h"
#include "wavetrace/image.h"
#include "wavetrace/image_file.h"
#include "wavetrace/inspect.h"
#include "wavetrace/job.h"
#include "wavetrace/job_fit.h"
#include "wavetrace/job_live.h"
#include "wavetrace/material.h"
#include "wavetrace/merge.h"
#include "wavetrace/options.h"
#include "wavetrace/overrides.h"
#include "wavetrace/property.h"
#include "wavetrace/render.h"
#include "wavetrace/scene.h"
#include "wavetrace/status.h"
#include "wavetrace/views.h"

#endif
