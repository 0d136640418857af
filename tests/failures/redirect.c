// Unlike the linker's --wrap this reaches into libraries and modules, and unlike a malloc of our
// own it leaves the driver and the sanitisers alone.
#include "failures/redirect.h"

#include "base/memory.h"

#include <link.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct request {
    const char *const *prefixes;
    redirect_choice *choose;
} request;

// ELF states addresses as numbers.
static void *at(uintptr_t address) {
    void *pointer;
    memcpy(&pointer, &address, sizeof pointer);
    return pointer;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *object, Elf64_Sxword tag) {
    for (int i = 0; i < object->dlpi_phnum; i++) {
        if (object->dlpi_phdr[i].p_type != PT_DYNAMIC) continue;
        const Elf64_Dyn *entry = at(object->dlpi_addr + object->dlpi_phdr[i].p_vaddr);
        for (; entry->d_tag != DT_NULL; entry++)
            if (entry->d_tag == tag) return entry->d_un.d_val;
    }
    return 0;
}

static void rewrite(const struct dl_phdr_info *object, Elf64_Sxword table, Elf64_Sxword size,
                    redirect_choice *choose) {
    const Elf64_Sym *symbols = at(dynamic_value(object, DT_SYMTAB));
    const char *names = at(dynamic_value(object, DT_STRTAB));
    const Elf64_Rela *entries = at(dynamic_value(object, table));
    uintptr_t page = (uintptr_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < dynamic_value(object, size) / sizeof *entries; i++) {
        void *stand_in = choose(names + symbols[ELF64_R_SYM(entries[i].r_info)].st_name);
        if (!stand_in) continue;
        uintptr_t slot = object->dlpi_addr + entries[i].r_offset;
        if (mprotect(at(slot - slot % page), page, PROT_READ | PROT_WRITE) != 0) abort();
        *(void **)at(slot) = stand_in;
    }
}

static bool is_fresh(const struct dl_phdr_info *object) {
    static const void *done[64];
    for (size_t i = 0; i < WT_COUNT(done) && done[i] != object->dlpi_phdr; i++) {
        if (done[i]) continue;
        done[i] = object->dlpi_phdr;
        return true;
    }
    return false;
}

static int visit(struct dl_phdr_info *object, size_t size, void *context) {
    (void)size;
    const request *r = context;
    const char *name = basename(object->dlpi_name);
    bool wanted = !*name;
    for (const char *const *prefix = r->prefixes; *prefix; prefix++)
        wanted |= strncmp(name, *prefix, strlen(*prefix)) == 0;
    if (!wanted || !is_fresh(object)) return 0;
    rewrite(object, DT_RELA, DT_RELASZ, r->choose);
    rewrite(object, DT_JMPREL, DT_PLTRELSZ, r->choose);
    return 0;
}

void redirect_imports(const char *const *prefixes, redirect_choice *choose) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    dl_iterate_phdr(visit, &(request){prefixes, choose});
    pthread_mutex_unlock(&lock);
}
