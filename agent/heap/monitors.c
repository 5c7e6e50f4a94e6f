#include "../meter.h"

const struct meter monitors_meter = {0};
