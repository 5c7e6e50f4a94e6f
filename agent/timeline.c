#include "meter.h"

const struct meter timeline_meter = {0};

#include "timeline.h"

void timeline_mark(const char *name)
{
    (void)name;
}
