// Each allocation and each Vulkan call fails in turn: an error comes back, the object still gives
// the right result afterwards, and nothing is left.
#include "failures/rig.h"
#include "failures/scenarios.h"

#include <stdio.h>

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    fault_install();
    int failed = run_editing();
    failed += run_importing();
    failed += run_rendering();
    failed += run_opening();
    failed += run_jobs();
    rig_close_device();
    fault_close_accounts();
    return failed || fault_problems();
}
