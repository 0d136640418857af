// Warnings of options that have no effect beside the others, or in the scene.
#ifndef WT_JOB_OPTION_IDLE_H
#define WT_JOB_OPTION_IDLE_H

#include "job/job.h"

// After the job has loaded its scene.
void wt_job_warn_of_idle_options(const wt_job *job);

#endif
