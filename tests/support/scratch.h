// A temporary working directory for tests that write files.
#ifndef WT_TESTS_SCRATCH_H
#define WT_TESTS_SCRATCH_H

#include <stddef.h>

// cmocka fixtures: the first enters a new, empty folder, and the second leaves and removes it.
int scratch_enter(void **state);
int scratch_leave(void **state);

#define scratch_test(test) cmocka_unit_test_setup_teardown(test, scratch_enter, scratch_leave)

// Both make the folders in `path` as needed. If WT_SEED_DIRECTORY is set, they leave a copy there
// for the fuzzers to start from.
void scratch_write(const char *path, const void *bytes, size_t size);
void scratch_write_text(const char *path, const char *text);
// The file's bytes and a terminating zero, from malloc. `size` may be null.
char *scratch_read(const char *path, size_t *size);
// How many files and folders the working directory holds, hidden ones too.
size_t scratch_count(void);

#endif
