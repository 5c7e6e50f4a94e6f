libbprof_la_SOURCES += \
	agent/heap/heap_dump.c \
	agent/heap/heap_dump.h \
	agent/heap/monitors.c \
	agent/heap/sites.c
