#include "view.h"

static void fill(struct table *table, const struct selection *selection)
{
    (void)table, (void)selection;
}

static const struct column columns[] = {{"class", CELL_TEXT, IN_ORDER}};
const struct view monitors_view = {
    "monitors", "not built yet", COLUMNS(columns), {"class", NULL}, .fill = fill};
