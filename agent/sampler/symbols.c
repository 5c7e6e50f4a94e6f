/* Symbol tables are read in small pieces, as the VM's alone would add megabytes to the process. */
#include "symbols.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { BATCH = 256, LONGEST_NAME = 512, HEAD_BYTES = 1024 };

static int holds_address(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    struct library *wanted = data, found = {info->dlpi_name, info->dlpi_addr, UINTPTR_MAX, 0};
    for (const ElfW(Phdr) *h = info->dlpi_phdr; h < info->dlpi_phdr + info->dlpi_phnum; h++) {
        if (h->p_type != PT_LOAD)
            continue;
        found.start = found.end ? found.start : found.bias + h->p_vaddr;
        found.end = found.bias + h->p_vaddr + h->p_memsz;
    }
    if (!library_holds(&found, wanted->start))
        return 0;
    *wanted = found;
    return 1;
}

bool library_find(uintptr_t address, struct library *out)
{
    *out = (struct library){.start = address};
    return dl_iterate_phdr(holds_address, out);
}

static int by_address(const void *left, const void *right)
{
    const struct symbol *a = left, *b = right;
    return (a->address > b->address) - (a->address < b->address);
}

static struct symbol *first_from(struct symbol *first, struct symbol *end, uintptr_t address)
{
    while (first < end) {
        struct symbol *middle = first + (end - first) / 2;
        if (middle->address < address)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

/* _ZN5Klass4nameEv becomes Klass::name: the leading names of a C++ symbol, up to any template.
 * The library that demangles in full is not part of every VM's process. */
static const char *plain_name(struct arena *arena, const char *symbol)
{
    const char *name = NULL, *part = "", *at = symbol + strspn(symbol, "_ZNKL");
    int size = 0;
    while (strncmp(symbol, "_Z", 2) == 0 && isdigit((unsigned char)*at)) {
        char *end;
        size_t claimed = strtoul(at, &end, 10);
        part = end;
        size = (int)strnlen(part, claimed);
        name = arena_printf(arena, "%s%s%.*s", name ? name : "", name ? "::" : "", size, part);
        at = symbol[2] == 'N' ? part + size : "";
    }
    if (name && (*at == 'C' || *at == 'D'))
        return arena_printf(arena, "%s::%s%.*s", name, *at == 'D' ? "~" : "", size, part);
    if (name && *at == 'I')
        return arena_printf(arena, "%s<...>", name);
    return name ? name : arena_strdup(arena, symbol);
}

struct search {
    struct arena *arena;
    int file;
    uintptr_t bias;
    struct symbol *first, *end;
};

static bool read_at(int file, void *into, size_t size, uint64_t offset)
{
    return pread(file, into, size, (off_t)offset) == (ssize_t)size;
}

static void apply(const struct search *s, const ElfW(Sym) * entry, uint64_t strings)
{
    if (ELF32_ST_TYPE(entry->st_info) != STT_FUNC || entry->st_shndx == SHN_UNDEF)
        return;
    uintptr_t start = s->bias + entry->st_value;
    struct symbol *hit = first_from(s->first, s->end, start);
    char text[LONGEST_NAME] = "";
    if (hit == s->end || hit->address >= start + entry->st_size || hit->name ||
        pread(s->file, text, sizeof text - 1, (off_t)(strings + entry->st_name)) <= 0)
        return;
    const char *name = plain_name(s->arena, text);
    for (; hit < s->end && hit->address < start + entry->st_size; hit++)
        hit->name = name;
}

static void search_table(const struct search *s, const ElfW(Shdr) * table, uint64_t strings)
{
    ElfW(Sym) batch[BATCH];
    for (uint64_t at = 0; at < table->sh_size; at += sizeof batch) {
        size_t size =
            table->sh_size - at < sizeof batch ? (size_t)(table->sh_size - at) : sizeof batch;
        if (!read_at(s->file, batch, size, table->sh_offset + at))
            return;
        for (size_t i = 0; i < size / sizeof *batch; i++)
            apply(s, &batch[i], strings);
    }
}

static void search_file(const struct search *s)
{
    ElfW(Ehdr) header;
    ElfW(Shdr) table, strings;
    if (!read_at(s->file, &header, sizeof header, 0) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return;
    for (size_t i = 0; i < header.e_shnum; i++)
        if (read_at(s->file, &table, sizeof table, header.e_shoff + i * sizeof table) &&
            (table.sh_type == SHT_SYMTAB || table.sh_type == SHT_DYNSYM) &&
            read_at(s->file, &strings, sizeof table, header.e_shoff + table.sh_link * sizeof table))
            search_table(s, &table, strings.sh_offset);
}

/* A library's head has its layout and its build id. */
static bool is_loaded_file(int file, const struct library *library)
{
    char head[HEAD_BYTES];
    uintptr_t start = library->start - library->start % HEAD_BYTES;
    return start && read_at(file, head, sizeof head, 0) &&
           memcmp(head, (const void *)start, sizeof head) == 0;
}

/* Without its file, a library still has the names that it exports. */
static void search_memory(const struct search *s)
{
    Dl_info info;
    for (struct symbol *symbol = s->first; symbol < s->end; symbol++)
        if (dladdr((const void *)symbol->address, &info) && info.dli_sname)
            symbol->name = plain_name(s->arena, info.dli_sname);
}

void symbols_name_native(struct arena *arena, struct symbol *symbols, size_t count)
{
    struct library library;
    qsort(symbols, count, sizeof *symbols, by_address);
    for (struct symbol *next = symbols, *end = symbols + count; next < end;) {
        if (!library_find(next->address, &library)) {
            next++;
            continue;
        }
        const char *path = *library.path ? library.path : "/proc/self/exe";
        const char *name =
            arena_strdup(arena, basename(*library.path ? path : program_invocation_name));
        struct search s = {arena, strchr(path, '/') ? open(path, O_RDONLY | O_CLOEXEC) : -1,
                           library.bias, next, first_from(next, end, library.end)};
        if (s.file >= 0 && is_loaded_file(s.file, &library))
            search_file(&s);
        else
            search_memory(&s);
        if (s.file >= 0)
            close(s.file);
        for (; next < s.end; next++)
            next->library = name;
    }
}

/* The kernel lists no sizes, so an address goes to the nearest function below it. */
void symbols_name_kernel(struct arena *arena, struct symbol *symbols, size_t count)
{
    FILE *list = count ? fopen("/proc/kallsyms", "re") : NULL;
    char line[LONGEST_NAME], *rest;
    struct symbol *end = symbols + count;
    char(*nearest)[LONGEST_NAME] = arena_alloc(arena, count, LONGEST_NAME);
    qsort(symbols, count, sizeof *symbols, by_address);
    while (list && nearest && fgets(line, sizeof line, list)) {
        uintptr_t start = (uintptr_t)strtoull(line, &rest, 16);
        struct symbol *hit = first_from(symbols, end, start);
        if (hit < end && start > hit->start && strlen(rest) > 3 && tolower(rest[1]) == 't') {
            hit->start = start;
            hit->name = nearest[hit - symbols];
            (void)snprintf(nearest[hit - symbols], LONGEST_NAME, "%.*s",
                           (int)strcspn(rest + 3, "\t\n"), rest + 3);
        }
    }
    for (struct symbol *symbol = symbols; symbol < end; symbol++) {
        symbol->library = "kernel";
        symbol->name = symbol->name || symbol == symbols ? symbol->name : symbol[-1].name;
    }
    if (list)
        (void)fclose(list);
}
