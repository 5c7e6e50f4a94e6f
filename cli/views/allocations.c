#include "view.h"

static void fill(struct table *table, const struct selection *selection)
{
    (void)table, (void)selection;
}

static const struct column columns[] = {{"class", CELL_TEXT, IN_ORDER}};
const struct view allocations_view = {
    "allocations", "not built yet", COLUMNS(columns), {"class", NULL}, .fill = fill};
