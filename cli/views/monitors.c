/* Where threads found a monitor taken, and how long they waited for it. */
#include "sites.h"

#define NONE PROFILE_NONE

enum { ENTRIES, WAIT_NS };

static const struct column columns[] = {
    {"method", CELL_METHOD, AT_END},   {"bci", CELL_POSITION, DATA_ONLY},
    {"class", CELL_TEXT, LATER},       {"entries", CELL_COUNT, IN_ORDER},
    {"wait_ns", CELL_NANOS, IN_ORDER}, {"share", CELL_SHARE, IN_ORDER},
    {"line", CELL_POSITION, IN_ORDER}, {"callers", CELL_TEXT, DATA_ONLY},
};

static const char *callers_of(const struct selection *selection, uint32_t frame)
{
    const struct profile_frame *frames = selection->profile->timing.frames;
    struct callers callers;
    callers_begin(&callers);
    while (
        (frame = frames[frame].parent) != NONE &&
        callers_add(&callers, selection->by_index[frames[frame].method_index], frames[frame].bci))
        continue;
    return callers_end(&callers);
}

static void fill(struct table *table, const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    const bool *threads = selection->times->choice.threads;
    struct site *sites = NEW(struct site, profile->contention_count);
    size_t count = 0;
    uint64_t waited = 0;
    for (uint32_t i = 0; i < profile->contention_count; i++) {
        const struct profile_contention *c = &profile->contentions[i];
        const struct profile_frame *frame = &profile->timing.frames[c->frame_index];
        if (!selection->kept[frame->method_index] || (threads && !threads[c->thread_index]))
            continue;
        sites[count++] = (struct site){selection->by_index[frame->method_index],
                                       frame->bci,
                                       c->class_name,
                                       callers_of(selection, c->frame_index),
                                       {c->entries, c->wait_ns}};
        waited += c->wait_ns;
    }
    for (const struct site *s = sites, *end = s + join_sites(sites, count); s < end; s++) {
        uint32_t line = s->bci == NONE ? 0 : profile_line_at(s->method->data, s->bci);
        TABLE_ADD(table, METHOD(s->method), MAYBE(s->bci != NONE && !profile->origin, s->bci),
                  TEXT(s->class_name), NUMBER(s->figures[ENTRIES]), NUMBER(s->figures[WAIT_NS]),
                  SHARE(s->figures[WAIT_NS], waited), LINE(line), TEXT(s->callers));
    }
}

void note_monitors(struct list *notes, const struct selection *selection)
{
    list_add(
        notes,
        selection->profile->extras & PROFILE_MONITORS
            ? "Every wait for synchronized was timed; java.util.concurrent's locks are not seen"
            : "Monitors were not measured; that needs: bprof run --monitor y");
}

const struct view monitors_view = {"monitors",
                                   "contended monitors by class and stack (monitor=y)",
                                   COLUMNS(columns),
                                   {"wait_ns", "entries"},
                                   fill,
                                   VIEW_OWN_THREADS,
                                   .print = print_sites};
