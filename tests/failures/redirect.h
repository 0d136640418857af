// Sending the calls that loaded code makes to other libraries through stand-ins.
#ifndef WT_TESTS_REDIRECT_H
#define WT_TESTS_REDIRECT_H

// Gives the function that takes the place of `name`, or null to leave it.
typedef void *redirect_choice(const char *name);

// Rewrites the tables of imports of this program, and of each loaded library whose file's name
// starts with one of `prefixes`, which end with null. Each is rewritten only once.
void redirect_imports(const char *const *prefixes, redirect_choice *choose);

#endif
