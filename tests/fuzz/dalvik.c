/* Dalvik code and a DEX file: the size of the code in two bytes, the code, and the file. The code
 * is taken for that of Every.all()V, and is looked up in the file and listed. */
#include <assert.h>
#include <stdlib.h>

#include "../../cli/cli.h"
#include "../../cli/code/dex.h"
#include "bytes.h"
#include "dalvik.h"
#include "fuzz.h"
#include "hprof.h"

struct input {
    const struct profile_method *method;
    struct reader file;
};

static void look_up(const void *context)
{
    const struct input *input = context;
    struct dex dex;
    if (!dex_open(&dex, input->file.at, (size_t)(input->file.end - input->file.at)))
        return;
    dex_match(&dex, "Every", input->method);
    for (struct profile_walk walk = {.method = input->method}; profile_walk_next(&walk);) {
        uint32_t keys[2];
        for (unsigned i = dalvik_constants(input->method->code, &walk.insn, keys); i--;)
            dex_constant(&dex, keys[i]);
    }
}

static void list(struct profile_method *method)
{
    struct profile_class owner = {.name = "Every", .source = ""};
    const struct profile profile = {.isa = PROFILE_ISA_DALVIK,
                                    .vm = "",
                                    .command = "",
                                    .options = "",
                                    .runs = 1,
                                    .classes = &owner,
                                    .methods = method,
                                    .class_count = 1,
                                    .method_count = 1};
    struct hprof_bytes dump;
    assert(!profile_check(&profile));
    int error = hprof_encode(&profile, &(struct hprof_style){0}, &dump);
    assert(!error);
    const char *path = file_of(dump.bytes, dump.size);
    run_verb("annotate --show code *", path);
    run_verb("report --view branches", path);
    free(dump.bytes);
}

void fuzz_dalvik(const uint8_t *bytes, size_t size)
{
    struct arena arena = {0};
    struct reader r = {bytes, bytes + size, false};
    uint32_t code_size = read_u2(&r), bci = 0;
    const uint8_t *code = read_bytes(&r, code_size);
    if (!code || !code_size)
        return;
    struct profile_method method = {
        .name = "all",
        .descriptor = "()V",
        .flags = PROFILE_DALVIK,
        .code_size = code_size,
        .code = memcpy(arena_alloc(&arena, code_size, 1), code, code_size),
        .counts = {.calls = 1, .insns = ARENA_NEW(&arena, uint64_t, code_size)}};
    for (struct insn insn; isa_decode(&method, bci, &insn); bci += insn.length)
        method.counts.insns[method.counts.insn_count++] = 1;
    if (bci && bci == isa_length(&method)) {
        as_command(look_up, &(struct input){&method, r});
        if (is_thorough || code_size < 256 || code[code_size / 2] % 8 == size % 8)
            list(&method);
    }
    arena_release(&arena);
}
