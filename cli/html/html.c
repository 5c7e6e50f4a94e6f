#include "../export/export.h"

const struct export_format html_export = {"html", "one page that opens offline", ".html .htm",
                                          NULL};
