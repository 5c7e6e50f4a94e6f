#include "../meter.h"

const struct meter steps_meter = {0};
