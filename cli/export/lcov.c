/* An lcov tracefile: how often each line ran and each branch was taken, by source file. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "../names.h"
#include "../source.h"
#include "../views/view.h"
#include "subject.h"

struct member {
    const char *path;
    const struct method *method;
};

/* How many functions, branches or lines there are, and how many of them ran. */
struct tally {
    uint64_t found, hit;
};

static void count(struct tally *tally, uint64_t runs)
{
    tally->found++;
    tally->hit += runs > 0;
}

static void write_tally(FILE *out, const char *key, struct tally tally)
{
    (void)fprintf(out, "%sF:%" PRIu64 "\n%sH:%" PRIu64 "\n", key, tally.found, key, tally.hit);
}

/* A comma ends a name. */
static void write_functions(FILE *out, const struct member *members, size_t size,
                            const char **names)
{
    struct tally tally = {0};
    for (size_t i = 0; i < size; i++) {
        const struct method *method = members[i].method;
        names[method->index] = text_replace(names[method->index], ',', ";");
        (void)fprintf(out, "FN:%" PRIu32 ",%s\n", method->data->lines[0].line,
                      names[method->index]);
    }
    for (size_t i = 0; i < size; i++) {
        const struct method *method = members[i].method;
        (void)fprintf(out, "FNDA:%" PRIu64 ",%s\n", method->counts.calls, names[method->index]);
        count(&tally, method->counts.calls);
    }
    write_tally(out, "FN", tally);
}

/* One jump or switch. */
struct block {
    uint64_t line, number, runs;
    uint64_t outcomes, taken; /* so far */
};

static void write_outcome(FILE *out, struct block *block, uint64_t taken, struct tally *tally)
{
    (void)fprintf(out, "BRDA:%" PRIu64 ",%" PRIu64 ",%" PRIu64 ",%s\n", block->line, block->number,
                  block->outcomes++, block->runs ? plain_number(DIGITS, taken) : "-");
    block->taken += taken;
    count(tally, taken);
}

/* The `branches` view has a row for each target. Going straight on is the last outcome. */
static void write_blocks(FILE *out, const struct table *table, struct tally *tally)
{
    size_t bci = table_column(table, "bci"), opcode = table_column(table, "opcode");
    size_t line = table_column(table, "line"), runs = table_column(table, "count");
    size_t taken = table_column(table, "taken"), method = table_column(table, "method");
    struct block block = {0};
    for (size_t i = 0; i < table->row_count; i++) {
        const union cell *row = table_row(table, i);
        const union cell *next = i + 1 < table->row_count ? table_row(table, i + 1) : NULL;
        if (row[line].number == NO_VALUE)
            continue;
        block.line = row[line].number;
        block.runs = row[runs].number;
        write_outcome(out, &block, row[taken].number, tally);
        if (next && next[method].method == row[method].method &&
            next[bci].number == row[bci].number)
            continue;
        uint64_t straight = block.runs > block.taken ? block.runs - block.taken : 0;
        if (straight || !strstr(row[opcode].text, "switch"))
            write_outcome(out, &block, straight, tally);
        block = (struct block){.number = block.number + 1};
    }
}

static void write_branches(FILE *out, const struct member *members, size_t size,
                           const struct selection *all)
{
    struct selection part = *all;
    part.methods = NEW(struct method, size);
    part.method_count = size;
    for (size_t i = 0; i < size; i++)
        part.methods[i] = *members[i].method;
    struct table table = view_rows(&branches_view, &part);
    struct tally tally = {0};
    write_blocks(out, &table, &tally);
    write_tally(out, "BR", tally);
    free(table.cells);
}

static int by_line(const void *left, const void *right)
{
    const struct line_count *a = left, *b = right;
    return ORDER(a->line, b->line);
}

/* Methods that share a line, as constructors share a field's initialiser, add up. */
static void write_lines(FILE *out, const struct member *members, size_t size)
{
    size_t most = 0, total = 0;
    for (size_t i = 0; i < size; i++)
        most += members[i].method->data->line_count;
    struct line_count *lines = NEW(struct line_count, most);
    for (size_t i = 0, left; i < size; i++)
        for (const struct line_count *line = count_lines(members[i].method, &left); left--; line++)
            if (line->line)
                lines[total++] = *line;
    qsort(lines, total, sizeof *lines, by_line);
    struct tally tally = {0};
    for (size_t i = 0; i < total; i++) {
        if (i + 1 < total && lines[i + 1].line == lines[i].line) {
            lines[i + 1].count += lines[i].count;
            continue;
        }
        (void)fprintf(out, "DA:%" PRIu32 ",%" PRIu64 "\n", lines[i].line, lines[i].count);
        count(&tally, lines[i].count);
    }
    write_tally(out, "L", tally);
}

static int by_path(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    int order = strcmp(a->path, b->path);
    return order ? order : ORDER(a->method, b->method);
}

/* genhtml stops at a file that it cannot read, so only those on disk are listed. */
static struct member *list_members(struct subject *subject, size_t *size)
{
    const struct selection *selection = &subject->selection;
    struct sources *sources = sources_open(subject->job->sources, subject->profile->vm);
    struct member *members = NEW(struct member, selection->method_count);
    size_t counted = 0, with_lines = 0;
    const char *example = NULL;
    *size = 0;
    for (size_t i = 0; i < selection->method_count; i++) {
        const struct method *method = &selection->methods[i];
        counted += has_counts(method);
        if (!has_counts(method) || !method->data->line_count || !*method->owner->source)
            continue;
        with_lines++;
        const char *path = sources_locate(sources, method);
        if (path && !strpbrk(path, "\r\n"))
            members[(*size)++] = (struct member){path, method};
        else if (!example || !is_jdk_class(method->owner->name))
            example = source_path(method);
    }
    if (!counted)
        die("nothing to export: lcov needs instruction counts, and the chosen methods have none");
    if (!with_lines)
        die("nothing to export: lcov needs line numbers; compile with -g, and leave lineno=y");
    if (!*size)
        die("no source file was found, such as %s; name its folder with --source, and unpack a jar",
            example);
    if (*size < counted)
        SUBJECT_NOTE(subject, "Left out: %s without line numbers or a source file in a folder",
                     quantity(counted - *size, "method"));
    qsort(members, *size, sizeof *members, by_path);
    return members;
}

static void write_lcov(const struct export_job *job)
{
    refuse_metric(job);
    selection_need_counts(job->selection);
    struct subject subject = subject_begin(job, NOTE_COUNTS);
    size_t size;
    const struct member *members = list_members(&subject, &size);
    const char **names = subject_names(&subject);
    for (size_t first = 0, end = 1; first < size; first = end++) {
        while (end < size && !strcmp(members[first].path, members[end].path))
            end++;
        (void)fprintf(job->out, "TN:\nSF:%s\n", members[first].path);
        write_functions(job->out, members + first, end - first, names);
        write_branches(job->out, members + first, end - first, &subject.selection);
        write_lines(job->out, members + first, end - first);
        (void)fputs("end_of_record\n", job->out);
    }
    SUBJECT_NOTE(&subject, "A dump has only the methods that ran, so percentages are of those");
    subject_end(&subject);
}

const struct export_format lcov_export = {"lcov", "line and branch counts for genhtml",
                                          ".info .lcov", write_lcov};
