// glibc's `_dl_find_object`, for musl. Debian's unwinder asks it for a function's unwinding table.

#define _GNU_SOURCE
#include <link.h>
#include <stdint.h>

// The start of glibc's `struct dl_find_object` on x86-64.
struct found {
    unsigned long long flags;
    void *start, *end, *link_map, *table;
};

struct search {
    uintptr_t address;
    void *table;
};

static int visit(struct dl_phdr_info *object, size_t size, void *data) {
    struct search *search = data;
    int holds_address = 0;
    search->table = 0;
    for (int index = 0; index < object->dlpi_phnum; index++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[index];
        uintptr_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && search->address - start < segment->p_memsz) holds_address = 1;
        if (segment->p_type == PT_GNU_EH_FRAME) search->table = (void *)start;
    }
    return holds_address;
}

__attribute__((visibility("hidden"))) int _dl_find_object(void *address, struct found *found) {
    struct search search = {(uintptr_t)address, 0};
    if (!dl_iterate_phdr(visit, &search)) return -1;
    *found = (struct found){.table = search.table};
    return 0;
}
