bprof_SOURCES += \
	cli/control/client.c \
	cli/control/client.h \
	cli/control/counters.c \
	cli/control/counters.h \
	cli/control/hotspot.c \
	cli/control/hotspot.h \
	cli/control/list.c \
	cli/control/listen.c \
	cli/control/readiness.c \
	cli/control/readiness.h \
	cli/control/target.c \
	cli/control/target.h \
	cli/control/verbs.c
