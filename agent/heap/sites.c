#include "../meter.h"

const struct meter sites_meter = {0};
