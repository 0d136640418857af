// Running a scenario again and again, while the calls beneath it fail in turn.
//
// The first run has no failure, and its results are the right ones. After a failure nothing else
// fails until a result has been checked, so a later one cannot hide what the first has spoilt.
#ifndef WT_TESTS_SWEEP_H
#define WT_TESTS_SWEEP_H

#include "base/error.h"
#include "failures/faults.h"
#include "support/test.h"
#include "wavetrace/image.h"

// Fails the test if there was any problem. It runs in a scratch folder. Whatever the scenario
// writes to "out/" must be whole after each failure, and complete at the end; it is then removed.
#define sweep(scenario, context) sweep_named(#scenario, scenario, context, FAULT_LASTING)
// For a slow scenario: its failures last only if $WT_FAULT_DEPTH is set.
#define sweep_briefly(scenario, context) sweep_named(#scenario, scenario, context, FAULT_ONCE)
void sweep_named(const char *name, void (*scenario)(void *context), void *context, fault_mode last);

// Repeats `call`, which gets `error`, until it succeeds. It may fail only after a call beneath it
// has, and must then say so.
#define ATTEMPT(call)                                                                              \
    for (wt_error *error = sweep_clear_error(); fault_enter(), sweep_judge(call, #call);) continue
// A call in a function that is attempted as a whole.
#define STEP(call) WT_TRY((fault_enter(), call))
// A call that reports nothing.
#define QUIETLY(call) (fault_enter(), call, fault_relent())

wt_error *sweep_clear_error(void);
// True if the call has to be repeated.
bool sweep_judge(wt_status status, const char *call);

// Each compares a result with that of the first run.
void sweep_expect(const void *bytes, size_t size);
void sweep_expect_floats(const float *values, size_t count, float tolerance);
// Releases the image.
void sweep_expect_image(wt_image *image, float tolerance);

#endif
