#include "join.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "matching.h"

#define uthash_fatal(message) out_of_memory()
#include <uthash.h>

#define NONE PROFILE_NONE
#define ABSENT (NO_VALUE - 1) /* the figure of a run that has no such row */

/* What a column of the view does in the join. */
enum role {
    DROPPED,
    SHOWN, /* it is the later run's where both have the row */
    ROW_ID,
    /* Rows are the same if all of these are. */
    KEY_TEXT,
    KEY_CLASS,
    KEY_METHOD,
    KEY_NUMBER,
    KEY_LINE, /* counted from the method's first, since edits above a method move it */
    KEY_PARENT,
};

struct word {
    const char *text, *generic;
    uint32_t id, generic_id;
    UT_hash_handle hh;
};

struct joiner {
    const struct comparison *comparison;
    struct figure figure;
    struct table *table;
    size_t count; /* of the view's columns that are kept */
    size_t sources[MOST_COLUMNS];
    enum role roles[MOST_COLUMNS];
    struct word *words;
    struct arena arena;
    struct triple_map stages[MOST_COLUMNS / 2];
    enum side side;
    uint32_t *joined;            /* by row of the side at hand */
    const struct method *method; /* of the row at hand */
};

static bool has_column(const struct view *view, const char *name)
{
    for (size_t i = 0; i < view->column_count; i++)
        if (!strcmp(view->columns[i].name, name))
            return true;
    return false;
}

static enum role role_of(const struct view *view, const struct column *column)
{
    static const struct {
        const char *name;
        enum role role;
    } named[] = {{"marks", SHOWN},       {"callers", DROPPED},   {"source", SHOWN},
                 {"id", ROW_ID},         {"parent", KEY_PARENT}, {"class", KEY_CLASS},
                 {"package", KEY_CLASS}, {"name", KEY_CLASS}};
    for (size_t i = 0; i < LENGTH(named); i++)
        if (!strcmp(column->name, named[i].name))
            return named[i].role;
    if (!strcmp(column->name, "depth") && has_column(view, "parent"))
        return SHOWN;
    if (!strcmp(column->name, "line"))
        return has_column(view, "bci") ? SHOWN : KEY_LINE;
    return column->type == CELL_TEXT       ? KEY_TEXT
           : column->type == CELL_METHOD   ? KEY_METHOD
           : column->type == CELL_POSITION ? KEY_NUMBER
                                           : DROPPED;
}

/* People see the figures first. A tree names its threads and parents by its layout. */
static void lay_out(struct joiner *joiner, const struct view *view)
{
    static const struct column figures[2][FIGURE_COUNT] = {
        {{"old", CELL_COUNT, IN_ORDER},
         {"new", CELL_COUNT, IN_ORDER},
         {"change", CELL_CHANGE, IN_ORDER},
         {"relative", CELL_RELATIVE, IN_ORDER},
         {"status", CELL_TEXT, DATA_ONLY}},
        {{"old_ns", CELL_NANOS, IN_ORDER},
         {"new_ns", CELL_NANOS, IN_ORDER},
         {"change_ns", CELL_NANOS_CHANGE, IN_ORDER},
         {"relative", CELL_RELATIVE, IN_ORDER},
         {"status", CELL_TEXT, DATA_ONLY}}};
    struct column *columns = NEW(struct column, view->column_count + FIGURE_COUNT);
    for (size_t i = 0; i < view->column_count; i++) {
        struct column column = view->columns[i];
        enum role role = role_of(view, &column);
        if (role == DROPPED)
            continue;
        if (column.place == IN_ORDER ||
            (column.place == DATA_ONLY && role >= KEY_TEXT && !has_column(view, "parent")))
            column.place = LATER;
        columns[joiner->count] = column;
        joiner->roles[joiner->count] = role;
        joiner->sources[joiner->count++] = i;
    }
    memcpy(columns + joiner->count, figures[joiner->figure.timed], sizeof *figures);
    *joiner->table = (struct table){columns, .column_count = joiner->count + FIGURE_COUNT};
}

static struct word *find_word(struct joiner *joiner, const char *text)
{
    struct word *word;
    HASH_FIND_STR(joiner->words, text, word);
    if (!word) {
        word = must(ARENA_NEW(&joiner->arena, struct word, 1));
        *word = (struct word){text, .id = HASH_COUNT(joiner->words)};
        HASH_ADD_KEYPTR(hh, joiner->words, text, (unsigned)strlen(text), word);
    }
    return word;
}

static uint32_t line_in_method(const struct method *method, uint64_t line)
{
    const struct profile_method *data = method ? method->data : NULL;
    return (uint32_t)line -
           (data && data->line_count && line != NO_VALUE ? data->lines[0].line - UINT16_MAX : 0);
}

/* Turns a cell of one run into that of both, and returns the number by which rows are matched. */
static uint32_t translate(struct joiner *joiner, enum role role, union cell *cell)
{
    if (role == KEY_METHOD) {
        joiner->method = cell->method;
        if (cell->method)
            cell->method = joiner->comparison->matching.of[joiner->side][cell->method->index];
        return cell->method ? cell->method->index : NONE;
    }
    if (role == KEY_TEXT)
        return find_word(joiner, cell->text)->id;
    if (role == KEY_CLASS) {
        struct word *word = find_word(joiner, cell->text);
        if (!word->generic) {
            word->generic = generic_name(word->text);
            word->generic_id = find_word(joiner, word->generic)->id;
        }
        cell->text = word->generic;
        return word->generic_id;
    }
    if (role == KEY_PARENT && cell->number != NO_VALUE)
        cell->number = joiner->joined[cell->number];
    return role == KEY_LINE ? line_in_method(joiner->method, cell->number) : (uint32_t)cell->number;
}

/* The first stage takes three keys, and each further one its result and two more. */
static uint32_t look_up(struct joiner *joiner, const uint32_t *keys, size_t count)
{
    uint32_t id = keys[0];
    for (size_t i = 0; !i || 2 * i + 1 < count; i++) {
        struct triple_map *stage = &joiner->stages[i];
        id = triple_map_put(stage, id, keys[2 * i + 1], keys[2 * i + 2], stage->count);
    }
    if (id == NONE)
        out_of_memory();
    return id;
}

/* Returns the number of the joined row. */
static uint32_t add_row(struct joiner *joiner, const union cell *source, uint64_t figure)
{
    struct table *table = joiner->table;
    union cell cells[MOST_COLUMNS + FIGURE_COUNT];
    uint32_t keys[MOST_COLUMNS + 2] = {0};
    size_t key_count = 0;
    for (size_t i = 0; i < joiner->count; i++) {
        cells[i] = joiner->roles[i] == ROW_ID ? (union cell)NUMBER(table->row_count)
                                              : source[joiner->sources[i]];
        if (joiner->roles[i] >= KEY_TEXT)
            keys[key_count++] = translate(joiner, joiner->roles[i], &cells[i]);
    }
    uint32_t row = look_up(joiner, keys, key_count);
    if (row == table->row_count) {
        for (size_t i = joiner->count; i < table->column_count; i++)
            cells[i].number = ABSENT;
        table_add(table, cells, table->column_count);
    }
    uint64_t *sum = &table_row(table, row)[joiner->count + joiner->side].number;
    if (*sum >= ABSENT)
        *sum = figure;
    else if (figure != NO_VALUE)
        *sum += figure;
    return row;
}

/* Returns the sum of its figures. */
static uint64_t add_side(struct joiner *joiner, const struct view *view, enum side side)
{
    struct table rows = report_build(view, &joiner->comparison->selections[side]).table;
    joiner->side = side;
    joiner->joined = must(ARENA_NEW(&joiner->arena, uint32_t, rows.row_count));
    if (side == AFTER)
        triple_map_reserve(joiner->stages, (uint32_t)(rows.row_count + rows.row_count / 8));
    uint64_t total = 0;
    for (size_t i = 0; i < rows.row_count; i++) {
        const union cell *row = table_row(&rows, i);
        uint64_t figure =
            joiner->figure.column < rows.column_count ? row[joiner->figure.column].number : 1;
        if (figure != NO_VALUE && figure > INT64_MAX)
            die("%s: its figures are too large to compare", joiner->comparison->files[side]);
        total += figure == NO_VALUE ? 0 : figure;
        joiner->joined[i] = add_row(joiner, row, figure);
    }
    free(rows.cells);
    return total;
}

/* By entry of the matching: whether one run could not have counted it. */
static const bool *find_uncounted(struct joiner *joiner, enum side side)
{
    const struct matching *matching = &joiner->comparison->matching;
    const struct profile *profile = joiner->comparison->selections[side].profile;
    bool *uncounted = NEW(bool, matching->count), *present = NEW(bool, matching->count);
    if (!joiner->figure.probed)
        return uncounted;
    for (uint32_t i = 0; i < profile->method_count; i++) {
        uint32_t entry = matching->of[side][i]->index;
        uncounted[entry] =
            profile->methods[i].flags & PROFILE_UNCOUNTED && (uncounted[entry] || !present[entry]);
        present[entry] = true;
    }
    HASH_CLEAR(hh, joiner->words);
    for (uint32_t i = 0; i < profile->skip_count; i++)
        find_word(joiner, generic_name(profile->skips[i].name));
    uint32_t skips = HASH_COUNT(joiner->words);
    for (const struct method *m = matching->methods; m < matching->methods + matching->count; m++)
        if (!present[m->index])
            uncounted[m->index] = m->data->flags & PROFILE_UNCOUNTED ||
                                  find_word(joiner, m->owner->name)->id < skips ||
                                  find_word(joiner, method_name(m))->id < skips;
    return uncounted;
}

/* What a run has no row for did not happen in it, unless it could not have been counted there.
 * Returns whether the row shows a change. */
static bool settle(union cell *figures, const struct method *method,
                   const bool *const uncounted[SIDES])
{
    const char *status = "";
    for (enum side side = BEFORE; side < SIDES; side++) {
        if (figures[side].number != ABSENT)
            continue;
        bool unknown =
            figures[!side].number == NO_VALUE || (method && uncounted[side][method->index]);
        figures[side].number = unknown ? NO_VALUE : 0;
        status = unknown ? "" : side == BEFORE ? "added" : "removed";
    }
    uint64_t old = figures[OLD_FIGURE].number, new = figures[NEW_FIGURE].number;
    bool known = old != NO_VALUE && new != NO_VALUE;
    figures[CHANGE].change = known ? (int64_t)(new - old) : NO_CHANGE;
    figures[RELATIVE].share = known && old ? (double)figures[CHANGE].change / (double)old : NAN;
    figures[STATUS].text = status;
    return old != new;
}

void join_rows(struct difference *difference, const struct comparison *comparison,
               struct figure figure)
{
    struct table *table = &difference->report.table;
    struct joiner joiner = {comparison, figure, .table = table};
    for (size_t i = 0; i < LENGTH(joiner.stages); i++)
        joiner.stages[i].arena = &joiner.arena;
    lay_out(&joiner, difference->view);
    difference->figures = joiner.count;
    difference->totals[AFTER] = add_side(&joiner, difference->view, AFTER);
    difference->totals[BEFORE] = add_side(&joiner, difference->view, BEFORE);

    const bool *uncounted[] = {find_uncounted(&joiner, BEFORE), find_uncounted(&joiner, AFTER)};
    size_t subject = joiner.count; /* the last method of a row is the one that its figure is of */
    for (size_t i = 0; i < joiner.count; i++)
        subject = joiner.roles[i] == KEY_METHOD ? i : subject;
    for (size_t i = 0; i < table->row_count; i++) {
        union cell *row = table_row(table, i);
        difference->changed += settle(
            row + joiner.count, subject < joiner.count ? row[subject].method : NULL, uncounted);
    }
    HASH_CLEAR(hh, joiner.words);
    arena_release(&joiner.arena);
}
