/* gmon.out for GNU gprof, and the ELF file in which it looks up names. Each method gets made-up
 * addresses, with as many histogram bins as its figure needs. Both files are in the host's byte
 * order. */
#include <elf.h>
#include <endian.h>
#include <string.h>

#include "../text.h"
#include "bytes.h"
#include "stacks.h"

#define NONE PROFILE_NONE
#define PUT(out, type, ...) (void)fwrite(&(type){__VA_ARGS__}, sizeof(type), 1, out)

enum { FIRST_ADDRESS = 0x1000, BIN_SIZE = 4, TAG_HISTOGRAM = 0, TAG_ARC = 1, US_PER_S = 1000000 };
/* These keep a file to a few megabytes beyond what its methods and arcs need. */
#define MOST_TICKS (UINT64_C(1) << 36)
#define MOST_CALLS (UINT64_C(1) << 54)

struct program {
    struct subject subject;
    struct graph graph;
    uint64_t *ticks;     /* by method */
    uint64_t *addresses; /* by method, and one for the end. One that is left out has no room */
    uint32_t rate;       /* ticks in a `dimension` */
    char dimension[16];
};

/* Picks the finest tick that fits, and returns what it holds of the metric. */
static uint64_t choose_tick(struct program *program, enum metric metric, uint64_t whole)
{
    const char *unit = metric_unit(&program->subject, metric);
    uint64_t tick = unit ? 1 : 1000;
    int power = 0;
    for (program->rate = unit ? 1 : US_PER_S; whole / tick > MOST_TICKS; tick *= 10, power++)
        program->rate /= unit ? 1 : 10;
    const char *prefix = unit && power ? FORMAT("1e%d ", power) : "";
    const char *name = FORMAT("%s%s", prefix, unit ? unit : "seconds");
    if (strlen(name) >= sizeof program->dimension)
        name = FORMAT("%sevents", prefix);
    memcpy(program->dimension, name, strlen(name));
    return tick;
}

static void lay_out(struct program *program, enum metric metric)
{
    const struct graph *graph = &program->graph;
    uint32_t count = program->subject.count;
    uint64_t *figures = program->ticks = NEW(uint64_t, count), whole = 0, calls = 0;
    for (uint32_t i = 0; i < count; i++) {
        for (const struct arc *arc = graph->first[i]; arc; arc = arc->next) {
            struct call_sums sums = {arc->calls, .self = arc->weight,
                                     .self_bytecodes = arc->bytecodes};
            uint64_t figure =
                arc->callee == NONE || metric == METRIC_CALLS ? metric_self(&sums, metric) : 0;
            figures[arc->callee == NONE ? i : arc->callee] += figure;
            whole += figure;
            calls += arc->calls;
        }
    }
    if (calls > MOST_CALLS)
        die("%s are too many for gmon, which takes up to 2^54", quantity(calls, "call"));
    uint64_t tick = choose_tick(program, metric, whole);
    program->addresses = NEW(uint64_t, count + 1);
    program->addresses[0] = FIRST_ADDRESS;
    for (uint32_t i = 0; i < count; i++) {
        figures[i] = figures[i] / tick + (figures[i] % tick * 2 >= tick);
        uint64_t bins = graph->first[i] ? figures[i] / UINT16_MAX + 1 : 0;
        program->addresses[i + 1] = program->addresses[i] + bins * BIN_SIZE;
    }
}

static void write_histogram(FILE *out, const struct program *program)
{
    const uint64_t *addresses = program->addresses, end = addresses[program->subject.count];
    PUT(out, uint8_t, TAG_HISTOGRAM);
    PUT(out, uint64_t, FIRST_ADDRESS);
    PUT(out, uint64_t, end);
    PUT(out, uint32_t, (uint32_t)((end - FIRST_ADDRESS) / BIN_SIZE));
    PUT(out, uint32_t, program->rate);
    (void)fwrite(program->dimension, 1, sizeof program->dimension - 1, out);
    const char *blank = strrchr(program->dimension, ' ');
    PUT(out, char, blank ? blank[1] : program->dimension[0]);
    for (uint32_t i = 0; i < program->subject.count; i++) {
        uint64_t left = program->ticks[i];
        for (uint64_t at = addresses[i]; at < addresses[i + 1]; at += BIN_SIZE) {
            uint16_t bin = left < UINT16_MAX ? (uint16_t)left : UINT16_MAX;
            PUT(out, uint16_t, bin);
            left -= bin;
        }
    }
}

/* gprof adds up the records of one arc in 64 bits. */
static void write_arc(FILE *out, uint64_t from, uint64_t to, uint64_t calls)
{
    for (uint32_t part; calls; calls -= part) {
        part = calls < UINT32_MAX ? (uint32_t)calls : UINT32_MAX;
        PUT(out, uint8_t, TAG_ARC);
        PUT(out, uint64_t, from);
        PUT(out, uint64_t, to);
        PUT(out, uint32_t, part);
    }
}

enum { TEXT_SECTION = 1, SYMBOL_SECTION, STRING_SECTION, SECTION_COUNT };

static void add_symbol(struct writer *symbols, struct writer *strings, const char *name,
                       uint64_t address, uint64_t size)
{
    Elf64_Sym symbol = {.st_name = (uint32_t)strings->size,
                        .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                        .st_shndx = TEXT_SECTION,
                        .st_value = address,
                        .st_size = size};
    write_bytes(symbols, &symbol, sizeof symbol);
    write_bytes(strings, name, strlen(name) + 1);
}

/* The names of the sections are at 1, 7 and 15 of the symbols' own string table. */
static void write_headers(FILE *out, uint64_t text_size, size_t symbols_size, size_t strings_size)
{
    size_t start = sizeof(Elf64_Ehdr) + SECTION_COUNT * sizeof(Elf64_Shdr);
    PUT(out, Elf64_Ehdr,
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
                    BYTE_ORDER == LITTLE_ENDIAN ? ELFDATA2LSB : ELFDATA2MSB, EV_CURRENT},
        .e_type = ET_EXEC, .e_machine = EM_NONE, .e_version = EV_CURRENT,
        .e_shoff = sizeof(Elf64_Ehdr), .e_ehsize = sizeof(Elf64_Ehdr),
        .e_shentsize = sizeof(Elf64_Shdr), .e_shnum = SECTION_COUNT, .e_shstrndx = STRING_SECTION);
    PUT(out, Elf64_Shdr, 0);
    PUT(out, Elf64_Shdr, .sh_name = 1, .sh_type = SHT_NOBITS, .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
        .sh_addr = FIRST_ADDRESS, .sh_size = text_size);
    PUT(out, Elf64_Shdr, .sh_name = 7, .sh_type = SHT_SYMTAB, .sh_offset = start,
        .sh_size = symbols_size, .sh_link = STRING_SECTION, .sh_info = 1,
        .sh_entsize = sizeof(Elf64_Sym));
    PUT(out, Elf64_Shdr, .sh_name = 15, .sh_type = SHT_STRTAB, .sh_offset = start + symbols_size,
        .sh_size = strings_size);
}

static void write_elf(const struct export_job *job)
{
    static const char section_names[] = "\0.text\0.symtab\0.strtab";
    const struct program *program = job->context;
    const uint64_t *addresses = program->addresses;
    const char **names = subject_names(&program->subject);
    uint32_t count = program->subject.count;
    struct writer symbols = {.arena = &memory}, strings = symbols;
    write_bytes(&symbols, &(Elf64_Sym){0}, sizeof(Elf64_Sym));
    write_bytes(&strings, section_names, sizeof section_names);
    for (uint32_t i = 0; i < count; i++)
        if (addresses[i] < addresses[i + 1])
            add_symbol(&symbols, &strings, names[i], addresses[i], addresses[i + 1] - addresses[i]);
    /* The last symbol gets no time. */
    add_symbol(&symbols, &strings, "[end]", addresses[count], BIN_SIZE);
    if (memory.failed)
        out_of_memory();
    write_headers(job->out, addresses[count] + BIN_SIZE - FIRST_ADDRESS, symbols.size,
                  strings.size);
    (void)fwrite(symbols.bytes, 1, symbols.size, job->out);
    (void)fwrite(strings.bytes, 1, strings.size, job->out);
}

static void write_gmon(const struct export_job *job)
{
    static const struct export_format companion = {.write = write_elf};
    if (job->in_place)
        die("gmon also writes OUT.elf, so OUT must be a plain file");
    struct program program = {.subject = subject_begin(job, NOTE_COUNTS | NOTE_TREE)};
    struct subject *subject = &program.subject;
    enum metric metric = subject_metric(subject);
    program.graph = subject_graph(subject, false);
    lay_out(&program, metric);

    (void)fputs("gmon", job->out);
    (void)fwrite((uint32_t[4]){1}, sizeof(uint32_t), 4, job->out);
    write_histogram(job->out, &program);
    bool has_calls = false;
    for (uint32_t i = 0; i < subject->count; i++) {
        for (const struct arc *arc = program.graph.first[i]; arc; arc = arc->next) {
            if (arc->calls)
                write_arc(job->out, program.addresses[i], program.addresses[arc->callee],
                          arc->calls);
            has_calls |= arc->calls > 0;
        }
    }
    /* An older pair of files stays a pair. */
    if (fflush(job->out) || ferror(job->out))
        return;
    const char *elf = FORMAT("%s.elf", job->path);
    export_save(&companion,
                (struct export_job){.path = elf, .inputs = job->inputs, .context = &program});
    if (has_calls && !subject->profile->timing.path_count)
        SUBJECT_NOTE(subject, "All calls come from [unknown caller]: the graph needs cpu=times");
    SUBJECT_NOTE(subject, "Next: gprof -b %s%s %s", has_calls ? "" : "-p ", shell_word(elf),
                 shell_word(job->path));
    subject_end(subject);
}

const struct export_format gmon_export = {"gmon", "for gprof, with its symbols in OUT.elf",
                                          ".gmon .gmon.out", write_gmon};
