/* Usage: dex-dump CODE OUT
 * Writes a dump from ART with one method, Every.all()V, whose code is the file CODE and whose
 * instructions have each run once. No VM could run them all, but the command can list them. */
#include <stdio.h>

#include "hprof.h"
#include "isa.h"

int main(int argc, char **argv)
{
    static uint8_t code[2 * ISA_LONGEST];
    static uint64_t counts[ISA_LONGEST];
    FILE *file = argc == 3 ? fopen(argv[1], "rb") : NULL;
    if (!file)
        return 2;
    struct profile_class owner = {.name = "Every", .source = ""};
    struct profile_method method = {.name = "all",
                                    .descriptor = "()V",
                                    .flags = PROFILE_DALVIK,
                                    .code = code,
                                    .code_size = (uint32_t)fread(code, 1, sizeof code, file),
                                    .counts = {.calls = 1, .insns = counts}};
    (void)fclose(file);
    struct insn insn;
    for (uint32_t bci = 0; isa_decode(&method, bci, &insn); bci += insn.length)
        counts[method.counts.insn_count++] = 1;
    const struct profile profile = {.isa = PROFILE_ISA_DALVIK,
                                    .vm = "Dalvik",
                                    .command = "",
                                    .options = "",
                                    .runs = 1,
                                    .classes = &owner,
                                    .methods = &method,
                                    .class_count = 1,
                                    .method_count = 1};
    return hprof_save(&profile, argv[2], &(struct hprof_style){.replace = true}) != 0;
}
