/* What each instruction allocated, and the functions of sites.h. */
#include <stdlib.h>
#include <string.h>

#include "sites.h"

#define NONE PROFILE_NONE
#define CALLED_BY " < "

enum { SHOWN_CALLERS = 3 };

static const struct column columns[] = {
    {"method", CELL_METHOD, AT_END},
    {"bci", CELL_POSITION, LATER},
    {"class", CELL_TEXT, LATER},
    {"objects", CELL_COUNT, IN_ORDER},
    {"bytes", CELL_COUNT, IN_ORDER},
    {"share", CELL_SHARE, IN_ORDER},
    {"live_objects", CELL_COUNT, IN_ORDER},
    {"live_bytes", CELL_COUNT, IN_ORDER},
    {"line", CELL_POSITION, IN_ORDER},
    {"callers", CELL_TEXT, DATA_ONLY},
};

static int by_place(const void *left, const void *right)
{
    const struct site *a = left, *b = right;
    if (a->method != b->method)
        return ORDER(a->method->index, b->method->index);
    int names = a->bci != b->bci ? ORDER(a->bci, b->bci) : strcmp(a->class_name, b->class_name);
    return names ? names : strcmp(a->callers, b->callers);
}

size_t join_sites(struct site *sites, size_t count)
{
    size_t left = 0;
    qsort(sites, count, sizeof *sites, by_place);
    for (const struct site *site = sites; site < sites + count; site++) {
        if (!left || by_place(&sites[left - 1], site))
            sites[left++] = *site;
        else
            for (size_t i = 0; i < LENGTH(site->figures); i++)
                sites[left - 1].figures[i] += site->figures[i];
    }
    return left;
}

void callers_begin(struct callers *callers)
{
    callers->count = 0;
}

/* The names lie all over memory, so all of a stack's are asked for before any is read. */
bool callers_add(struct callers *callers, const struct method *method, uint32_t bci)
{
    struct caller caller = {method->owner->name, method->data->name,
                            bci == NONE ? 0 : profile_line_at(method->data, bci)};
    __builtin_prefetch(caller.owner);
    __builtin_prefetch(caller.name);
    callers->items[callers->count++] = caller;
    return callers->count <= MOST_CALLERS;
}

const char *callers_end(const struct callers *callers)
{
    const struct caller *first = callers->items, *end = first + callers->count;
    size_t most = 1;
    for (const struct caller *c = first; c < end; c++)
        most += strlen(CALLED_BY "...") + strlen(c->owner) + strlen(c->name) +
                (c->line ? strlen(":4294967295") : 0);
    char *text = NEW(char, most), *at = text;
    for (const struct caller *c = first; c < end; c++) {
        at = stpcpy(at, c > first ? CALLED_BY : "");
        if (c == first + MOST_CALLERS)
            at = stpcpy(at, "...");
        else
            at = stpcpy(stpcpy(stpcpy(at, c->owner), "."), c->name);
        if (c->line && c < first + MOST_CALLERS)
            at = stpcpy(stpcpy(at, ":"), plain_number(DIGITS, c->line));
    }
    return text;
}

static const char *label(FILE *out, const struct table *table, size_t index)
{
    (void)out;
    const union cell *row = table_row(table, index);
    const char *callers = row[table->column_count - 1].text, *end = callers;
    if (!*callers)
        return NULL;
    for (int i = 0; i < SHOWN_CALLERS && end; i++)
        end = strstr(end + 1, CALLED_BY);
    return FORMAT("%s" CALLED_BY "%.*s%s", method_label(row[0].method, true),
                  (int)(end ? (size_t)(end - callers) : strlen(callers)), callers,
                  end ? CALLED_BY "..." : "");
}

void print_sites(FILE *out, const struct report *report)
{
    render_rows(out, report, label);
}

static const char *callers_of(const struct selection *selection, uint32_t path)
{
    const struct profile_path *paths = selection->profile->timing.paths;
    struct callers callers;
    callers_begin(&callers);
    while ((path = paths[path].parent) != NONE &&
           callers_add(&callers, selection->by_index[paths[path].method_index], NONE))
        continue;
    return callers_end(&callers);
}

static bool is_chosen(const struct selection *selection, const struct profile_allocation *a)
{
    const bool *threads = selection->times->choice.threads;
    return selection->kept[a->method_index] &&
           (!threads || (a->path_index != NONE &&
                         threads[selection->profile->timing.paths[a->path_index].thread_index]));
}

static struct site site_of(const struct selection *selection, const struct profile_allocation *a,
                           const char *callers)
{
    return (struct site){selection->by_index[a->method_index],
                         a->bci,
                         a->class_name,
                         callers,
                         {a->objects, a->bytes, a->live_objects, a->live_bytes}};
}

size_t method_allocations(const struct selection *selection, const struct method *method,
                          struct site **sites)
{
    const struct profile *profile = selection->profile;
    size_t count = 0;
    *sites = NEW(struct site, 0);
    for (uint32_t i = 0; i < profile->allocation_count; i++) {
        const struct profile_allocation *a = &profile->allocations[i];
        if (a->method_index != method->index || a->bci == NONE || !is_chosen(selection, a))
            continue;
        *sites = must(arena_grow(&memory, count ? *sites : NULL, count, sizeof **sites));
        (*sites)[count++] = site_of(selection, a, "");
    }
    return join_sites(*sites, count);
}

static void fill(struct table *table, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct site *sites = NEW(struct site, profile->allocation_count);
    const char **callers = NEW(const char *, profile->timing.path_count);
    bool live = profile->extras & PROFILE_LIVE;
    size_t count = 0;
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < profile->allocation_count; i++) {
        const struct profile_allocation *a = &profile->allocations[i];
        if (!is_chosen(selection, a))
            continue;
        if (a->path_index != NONE && !callers[a->path_index])
            callers[a->path_index] = callers_of(selection, a->path_index);
        sites[count++] = site_of(selection, a, a->path_index == NONE ? "" : callers[a->path_index]);
        bytes += a->bytes;
    }
    for (const struct site *s = sites, *end = s + join_sites(sites, count); s < end; s++) {
        uint32_t line = s->bci == NONE ? 0 : profile_line_at(s->method->data, s->bci);
        TABLE_ADD(table, METHOD(s->method), MAYBE(s->bci != NONE && !profile->origin, s->bci),
                  TEXT(s->class_name), NUMBER(s->figures[SITE_OBJECTS]),
                  NUMBER(s->figures[SITE_BYTES]), SHARE(s->figures[SITE_BYTES], bytes),
                  MAYBE(live, s->figures[SITE_LIVE_OBJECTS]),
                  MAYBE(live, s->figures[SITE_LIVE_BYTES]), LINE(line), TEXT(s->callers));
    }
}

void note_allocations(struct list *notes, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    struct profile_allocation total = {0};
    for (uint32_t i = 0; i < profile->allocation_count; i++) {
        if (is_chosen(selection, &profile->allocations[i])) {
            total.objects += profile->allocations[i].objects;
            total.bytes += profile->allocations[i].bytes;
            total.live_bytes += profile->allocations[i].live_bytes;
        }
    }
    if (!(profile->extras & PROFILE_ALLOCATIONS)) {
        list_add(notes, "Allocations were not measured; that needs: bprof run --heap sites");
        return;
    }
    if (selection->query->threads.count && !profile->timing.path_count)
        list_add(notes, "Allocations are left out: for --thread they need bprof run --cpu times");
    for (uint32_t i = 0; i < profile->skip_count; i++)
        if (strstr(profile->skips[i].name, "numbers of live objects"))
            list_add(notes, "Live figures are estimates from a sample: raise memory=");
    list_add(notes,
             FORMAT("%s of %s%s%s", quantity(total.objects, "object"),
                    quantity(total.bytes, "byte"),
                    profile->extras & PROFILE_LIVE
                        ? FORMAT(", %s live", grouped_number(DIGITS, total.live_bytes))
                        : "",
                    profile->origin ? "" : "; what the VM and native code allocate is not seen"));
}

const struct view allocations_view = {"allocations",
                                      "objects and bytes by instruction and class (heap=sites)",
                                      COLUMNS(columns),
                                      {"bytes", "objects"},
                                      fill,
                                      VIEW_OWN_THREADS,
                                      NOTE_COUNTS,
                                      .print = print_sites};
