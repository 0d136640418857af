// Deciding which call fails, and keeping account of all that has to be given back.
#ifndef WT_TESTS_FAULTS_H
#define WT_TESTS_FAULTS_H

#include <stdbool.h>
#include <stdint.h>

typedef enum fault_family { FAULT_HOST, FAULT_VULKAN, FAULT_FAMILIES } fault_family;

typedef enum fault_mode {
    FAULT_NONE,
    FAULT_ONCE,
    FAULT_LASTING, // every later call of the family fails too, until fault_relent
} fault_mode;

// For the stand-ins; all are thread-safe.

// Whether the call that `name` was just asked for must fail.
fault_mode fault_due(fault_family family, const char *name);
// `kind` is a literal that tells numbers of different types apart. Giving back what was never taken
// does nothing.
void fault_taken(const char *kind, uintptr_t thing, const void *caller);
void fault_given_back(const char *kind, uintptr_t thing);
// The calls that this thread makes between a pair of these never fail.
void fault_spare(bool spare);
// Counts a problem, and prints it with the stack of the latest failure.
__attribute__((format(printf, 1, 2))) void fault_complain(const char *format, ...);

// For the sweep, on the main thread.

// Puts the stand-ins of host.c and vulkan.c in place.
void fault_install(void);
void *fault_vulkan_stand_in(const char *name);

// $WT_FAULT_DEPTH is N. A call fails if some N frames in a row of its stack have not yet
// failed in that mode. With 0 every call fails, one in each trial.
void fault_begin_trial(const char *scenario, fault_mode mode, uint32_t number);
// False if nothing has failed in it.
bool fault_end_trial(void);
// The caller's frame and those above it do not tell sites apart.
void fault_enter(void);
void fault_relent(void);
// Whether a call has failed since the trial began or since fault_rearm, after which another may.
bool fault_is_pending(void);
void fault_rearm(void);

uint32_t fault_problems(void);
// For a scenario that is broken off.
void fault_forget_holdings(void);
// Complains of everything that has not been given back, and prints the totals.
void fault_close_accounts(void);

#endif
