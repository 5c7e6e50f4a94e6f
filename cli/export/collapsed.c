/* Collapsed stacks, for flame graphs: a line for each stack, outermost frame first. */
#include <ctype.h>
#include <string.h>

#include "../text.h"
#include "bytes.h"
#include "stacks.h"

/* Semicolons part the frames, and a last word that is a number would be read as a figure. */
static const char *frame_name(const char *name)
{
    char *frame = FORMAT("%s", text_replace(name, ';', "\\u003b"));
    char *blank = strrchr(frame, ' ');
    if (blank && isdigit((unsigned char)blank[1]) && !blank[1 + strspn(blank + 1, "0123456789.")])
        *blank = '_';
    return frame;
}

static void write_collapsed(const struct export_job *job)
{
    struct subject subject = subject_begin(job, NOTE_COUNTS | NOTE_TREE);
    enum metric metric = subject_metric(&subject);
    struct call_tree tree = subject_tree(&subject, shape_for(metric));
    const char **names = subject_names(&subject);
    for (uint32_t i = 0; i < subject.count; i++)
        names[i] = frame_name(names[i]);

    struct writer stack = {.arena = &memory};
    if (!writer_reserve(&stack, BUFSIZ))
        out_of_memory();
    size_t sizes[MOST_FRAMES + 1] = {0}; /* of `stack`, by depth */
    for (uint32_t i = 1; i < tree.count && !ferror(job->out); i++) {
        const struct call_node *node = &tree.nodes[tree.preorder[i]];
        stack.size = sizes[node->depth - 1];
        write_bytes(&stack, ";", node->depth > 1);
        write_bytes(&stack, names[node->method_index], strlen(names[node->method_index]));
        sizes[node->depth] = stack.size;
        uint64_t figure = metric_self(&node->sums, metric);
        if (figure) {
            (void)fwrite(stack.bytes, 1, stack.size, job->out);
            (void)fprintf(job->out, " %s\n", plain_number(DIGITS, figure));
        }
    }
    if (memory.failed)
        out_of_memory();
    const char *unit = metric_unit(&subject, metric);
    SUBJECT_NOTE(&subject, "The figures are %s%s", unit ? unit : "nanoseconds",
                 metric == METRIC_TIME || subject.profile->timing.path_count
                     ? ""
                     : ", of single methods: their stacks need cpu=times");
    subject_end(&subject);
}

const struct export_format collapsed_export = {"collapsed", "stacks for flamegraph.pl",
                                               ".collapsed .folded", write_collapsed};
