/* What the agent does for each request on its channel. */
#ifndef BPROF_REQUESTS_H
#define BPROF_REQUESTS_H
#include "channel.h"

channel_server requests_serve;
#endif
