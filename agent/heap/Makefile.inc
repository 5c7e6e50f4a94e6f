libbprof_la_SOURCES += \
	agent/heap/collect.c \
	agent/heap/collect.h \
	agent/heap/heap_dump.c \
	agent/heap/heap_dump.h \
	agent/heap/heap_writer.c \
	agent/heap/heap_writer.h \
	agent/heap/labels.c \
	agent/heap/labels.h \
	agent/heap/live.c \
	agent/heap/live.h \
	agent/heap/made.c \
	agent/heap/made.h \
	agent/heap/monitors.c \
	agent/heap/objects.c \
	agent/heap/objects.h \
	agent/heap/registry.c \
	agent/heap/registry.h \
	agent/heap/sites.c \
	agent/heap/sizes.c \
	agent/heap/sizes.h \
	agent/routine.c \
	agent/routine.h
crw_libcrw_la_SOURCES += crw/allocations.c
