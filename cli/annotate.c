/* bprof annotate */
#include <stdlib.h>
#include <string.h>

#include "disassemble.h"
#include "excerpt.h"
#include "input.h"
#include "names.h"
#include "views/sites.h"

enum { SHARE_WIDTH = 6, TIME_WIDTH = 7 };

struct page {
    const struct method *method;
    struct sources *sources; /* NULL to leave source out */
    bool code;
    const struct selection *all;
    int digits;         /* the width of the counts */
    int time_width;     /* of each of the two times; 0 if the method has no samples */
    struct site *sites; /* the method's allocations, of all call paths together */
    size_t site_count;
};

/* The part of the margin that has self and total time. */
static const char *time_margin(const struct page *page, const char *self, const char *total)
{
    int width = page->time_width;
    return width ? FORMAT("  %*s  %*s", width, self, width, total) : "";
}

static const char *times_of(const struct page *page, struct call_sums time)
{
    const struct profile *profile = page->all->profile;
    return time_margin(page, time.self ? describe_weight(profile, time.self) : "",
                       time.total ? describe_weight(profile, time.total) : "");
}

static void print_help(void)
{
    (void)printf("Usage: bprof annotate METHOD [OPTION]... [FILE]...\n"
                 "Shows source and bytecode with counts and times, hottest method first.\n"
                 "METHOD is a pattern: fib, HashMap.put, 'Map.get(Object)', or a whole class.\n\n"
                 "  --source DIR|JAR   where to look for source; the current folder by default\n"
                 "  --show source|code|both\n"
                 "                     which listings to print; both by default\n%s",
                 query_help);
}

/* What the instruction at `bci` allocated, or with PROFILE_NONE all those of `line`. */
static const char *allocated(const struct page *page, uint32_t line, uint32_t bci)
{
    uint64_t sums[SITE_FIGURES] = {0};
    for (const struct site *site = page->sites; site < page->sites + page->site_count; site++)
        if (bci == PROFILE_NONE ? profile_line_at(page->method->data, site->bci) == line
                                : site->bci == bci)
            for (size_t i = 0; i < SITE_FIGURES; i++)
                sums[i] += site->figures[i];
    if (!sums[SITE_OBJECTS])
        return "";
    return FORMAT("  (%s, %s%s)", quantity(sums[SITE_OBJECTS], "object"),
                  quantity(sums[SITE_BYTES], "byte"),
                  page->all->profile->extras & PROFILE_LIVE
                      ? FORMAT("; %s live", quantity(sums[SITE_LIVE_OBJECTS], "object"))
                      : "");
}

static void print_source_line(const struct page *page, const struct source_file *file,
                              uint32_t number, const struct line_count *counts)
{
    const char *text = expand_tabs(file->lines.items[number - 1]);
    const char *count = "";
    if (counts && has_counts(page->method))
        count = FORMAT("%s", grouped_number(DIGITS, counts->count));
    const char *share = "";
    if (counts && counts->bytecodes)
        share = FORMAT("%s", percent(DIGITS, share_of(counts->bytecodes, page->method->bytecodes)));
    (void)printf("%*s  %*s%s  %5u%s%s%s\n", page->digits, count, SHARE_WIDTH, share,
                 times_of(page, line_time(page->all->times, page->method->index, number)), number,
                 *text ? "  " : "", text, counts ? allocated(page, number, PROFILE_NONE) : "");
}

static void print_source(const struct page *page)
{
    struct excerpt excerpt = method_excerpt(page->sources, page->method);
    if (excerpt.trouble) {
        (void)printf("No source: %s\n", printable(excerpt.trouble));
        return;
    }
    (void)printf("\n%*s  %*s%s  %5s  %s\n", page->digits, "count", SHARE_WIDTH, "share",
                 time_margin(page, "self", "total"), "line", printable(excerpt.file->origin));
    size_t count;
    const struct line_count *next = count_lines(page->method, &count) + 1;
    for (size_t i = 0; i < excerpt.count; i++) {
        uint32_t number = excerpt.numbers[i];
        if (i && number != excerpt.numbers[i - 1] + 1)
            (void)printf("%s%*s\n", time_margin(page, "", ""), page->digits + SHARE_WIDTH + 9,
                         "...");
        print_source_line(page, excerpt.file, number, number == next->line ? next++ : NULL);
    }
    if (excerpt.left_out)
        (void)printf("Left out: %s past the end of the file\n", quantity(excerpt.left_out, "line"));
}

static void print_code_line(const struct page *page, const char *count, uint32_t line, uint32_t bci,
                            const char *text)
{
    bool known = bci != PROFILE_NONE;
    struct call_sums time = {0};
    if (known)
        time = instruction_time(page->all->times, page->method->index, bci);
    (void)printf("%*s%s  %*s  %5s  %s\n", page->digits, count, times_of(page, time), SHARE_WIDTH,
                 line ? plain_number(DIGITS, line) : "", known ? plain_number(DIGITS, bci) : "",
                 text);
}

/* Counts are kept by target, so cases that share one show its count only the first time. */
static void print_cases(const struct page *page, const struct insn *insn)
{
    struct switch_case *cases;
    size_t count = switch_cases(page->method, insn, &cases);
    bool *shown = NEW(bool, page->method->data->code_size);
    for (size_t i = 0; i < count; i++) {
        struct switch_case choice = cases[i];
        uint64_t taken = jumps_between(&page->method->counts, insn->bci, choice.target);
        const char *remark = shown[choice.target]
                                 ? "  (with the above)"
                                 : FORMAT("  (taken %s)", grouped_number(DIGITS, taken));
        print_code_line(page, "", 0, PROFILE_NONE,
                        FORMAT("  %s: %u%s", choice.label, choice.target,
                               has_counts(page->method) ? remark : ""));
        shown[choice.target] = true;
    }
}

/* What the margin cannot say of an instruction: where a branch went, and who caught what. */
static const char *remarks(const struct method *method, const struct profile_walk *walk,
                           uint32_t *next_jump)
{
    const struct counts *counts = &method->counts;
    const struct insn *insn = &walk->insn;
    uint64_t count = has_counts(method) ? counts->insns[walk->index] : 0;
    const char *text = "";
    if (count && insn->flags & OPCODE_BRANCHES && !insn_is_switch(insn) &&
        isa_knows_taken(method->data, insn)) {
        uint64_t taken = jumps_between(counts, insn->bci, insn->target);
        text = FORMAT("  (taken %s, %s)", grouped_number(DIGITS, taken),
                      percent(DIGITS, share_of(taken, count)));
    }
    for (; *next_jump < counts->jump_count && counts->jumps[*next_jump].from == insn->bci;
         ++*next_jump) {
        const struct jump_count *jump = &counts->jumps[*next_jump];
        if (jump->thrown)
            text =
                FORMAT("%s  (threw %s to %u)", text, grouped_number(DIGITS, jump->count), jump->to);
    }
    return text;
}

static void print_code(const struct page *page)
{
    const struct method *method = page->method;
    (void)printf("\n%*s%s  %*s  %5s  instruction\n", page->digits, "count",
                 time_margin(page, "self", "total"), SHARE_WIDTH, "line", "bci");
    uint32_t line = 0, next_jump = 0;
    for (struct profile_walk walk = {.method = method->data}; profile_walk_next(&walk);) {
        const char *text = disassemble(method, &walk.insn);
        print_code_line(
            page,
            has_counts(method) ? grouped_number(DIGITS, method->counts.insns[walk.index]) : "",
            walk.line == line ? 0 : walk.line, walk.insn.bci,
            FORMAT("%s%s%s", text, allocated(page, 0, walk.insn.bci),
                   remarks(method, &walk, &next_jump)));
        if (insn_is_switch(&walk.insn))
            print_cases(page, &walk.insn);
        line = walk.line;
    }
}

static void print_figures(const struct selection *all, const struct method *method)
{
    const struct call_sums *sums = &all->times->methods[method->index];
    if (method->has_bytecodes)
        (void)printf("%s in %s, %s of all\n", quantity(method->bytecodes, "bytecode"),
                     quantity(method->counts.calls, "call"),
                     percent(DIGITS, share_of(method->bytecodes, all->bytecodes)));
    else if (method->has_calls)
        (void)printf("%s\n", quantity(method->counts.calls, "call"));
    if (method->has_time && sums->total)
        (void)printf("%s, %s of all; %s with its callees\n",
                     printable(describe_event(all->profile, sums->self)),
                     percent(DIGITS, share_of(sums->self, all->weight)),
                     describe_weight(all->profile, sums->total));
}

static void print_method(struct page *page, const struct method *method)
{
    const struct times *times = page->all->times;
    page->method = method;
    page->site_count = method_allocations(page->all, method, &page->sites);
    page->digits = (int)strlen(grouped_number(DIGITS, method->bytecodes));
    page->digits = page->digits < 5 ? 5 : page->digits;
    int width = (int)strlen(describe_weight(page->all->profile, times->sampled_weight));
    page->time_width = !times->sampled[method->index] ? 0 : width < TIME_WIDTH ? TIME_WIDTH : width;
    (void)printf("%s\n", printable(method_label(method, true)));
    print_figures(page->all, method);
    if (page->sources)
        print_source(page);
    if (page->code && method->data->code_size)
        print_code(page);
}

static _Noreturn void explain_absence(const struct profile *profile, const char *pattern)
{
    struct query query = {0};
    patterns_add(&query.focus, pattern);
    struct table skips = view_rows(&skipped_view, &(struct selection){profile, .query = &query});
    if (skips.row_count)
        die("%s was not counted: %s", skips.cells[0].text, skips.cells[1].text);
    die("no method that ran matches '%s'; bprof report --view methods lists them", pattern);
}

static void annotate(struct page *page, const struct selection *all, const char *pattern)
{
    struct list patterns = {0};
    patterns_add(&patterns, pattern);
    struct selection chosen = selection_part(all);
    for (size_t i = 0; i < all->method_count; i++) {
        const struct method *method = &all->methods[i];
        if (patterns_match(&patterns, method->owner->name, method->data->name,
                           method->data->descriptor))
            selection_add(&chosen, method);
    }
    if (!chosen.method_count)
        explain_absence(all->profile, pattern);

    const struct query *query = all->query;
    struct table rows = view_rows(&methods_view, &chosen);
    table_order(&rows, view_order(&methods_view, query), query->has_top ? query->top : SIZE_MAX);
    struct list notes = selection_notes(&chosen, NOTE_COUNTS | NOTE_SITES);
    for (size_t i = 0; i < notes.count; i++)
        (void)printf("%s\n", printable(notes.items[i]));
    for (size_t i = 0; i < rows.row_count; i++) {
        if (i || notes.count)
            (void)putchar('\n');
        print_method(page, table_row(&rows, i)->method);
    }
    free(rows.cells);
}

int annotate_main(int argc, char **argv)
{
    static const struct option options[] = {
        {"source", required_argument, NULL, 's'},
        {"show", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},
        QUERY_OPTIONS,
        {0},
    };
    struct query query = {0};
    struct list roots = {0};
    const char *show = "both";
    for (int option; (option = next_option(argc, argv, ":h", options)) != -1;) {
        if (option == 'h') {
            print_help();
            return 0;
        }
        if (option == 's')
            list_add(&roots, optarg);
        else if (option == 'w')
            show = optarg;
        else
            query_set(&query, option, optarg);
    }
    bool source = strcmp(show, "code") != 0, code = strcmp(show, "source") != 0;
    if (source && code && strcmp(show, "both") != 0)
        die("--show takes source, code or both, not '%s'", show);
    if (optind == argc)
        die("name a method, as in: bprof annotate HashMap.put");

    const struct profile *profile = load_arguments(argc - optind - 1, argv + optind + 1);
    struct selection all = select_methods(profile, &query);
    if (!profile->timing.cpu)
        selection_need_counts(&all);
    struct page page = {
        .all = &all, .sources = source ? sources_open(&roots, profile->vm) : NULL, .code = code};
    annotate(&page, &all, argv[optind]);
    return 0;
}
