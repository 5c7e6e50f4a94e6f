lib_LTLIBRARIES += libbprof.la
libbprof_la_SOURCES = \
	agent/agent.c \
	agent/agent.h \
	agent/arrays.c \
	agent/assemble.c \
	agent/assemble.h \
	agent/budget.c \
	agent/budget.h \
	agent/catalog.c \
	agent/catalog.h \
	agent/classes.c \
	agent/classes.h \
	agent/counting.c \
	agent/counting.h \
	agent/dump.c \
	agent/dump.h \
	agent/frames.c \
	agent/frames.h \
	agent/hash.h \
	agent/hook.c \
	agent/hook.h \
	agent/hotspot.c \
	agent/hotspot.h \
	agent/intrinsics.c \
	agent/meter.h \
	agent/meters.c \
	agent/meters.def \
	agent/meters.h \
	agent/off_heap.c \
	agent/options.c \
	agent/options.h \
	agent/origin.c \
	agent/origin.h \
	agent/roles.c \
	agent/roles.h \
	agent/runtime/arrays_class.c \
	agent/runtime/builder.c \
	agent/runtime/builder.h \
	agent/runtime/runtime.c \
	agent/runtime/runtime.h \
	agent/scope.c \
	agent/scope.h \
	agent/session.c \
	agent/session.h \
	agent/skips.c \
	agent/skips.h \
	agent/snapshot.c \
	agent/snapshot.h \
	agent/solo.c \
	agent/solo.h \
	agent/stillness.c \
	agent/stillness.h \
	agent/store.h \
	agent/table.h \
	agent/tally.c \
	agent/tally.h \
	agent/threads.c \
	agent/threads.h \
	agent/virtual.c \
	agent/virtual.h \
	agent/vm.c \
	agent/vm_threads.c
libbprof_la_CPPFLAGS = $(AM_CPPFLAGS) $(JDK_CPPFLAGS) $(FFI_CFLAGS)
# Lazy binding would take kilobytes of a signal handler's stack. A board may lack libgcc_s.
libbprof_la_LDFLAGS = $(MODULE_LDFLAGS) -pthread -Wl,-z,now -Wl,-z,nodelete -Wc,-static-libgcc
libbprof_la_LIBADD = hprof-format/libhprof.la crw/libcrw.la $(FFI_LIBS) -ldl
include agent/arrays.inc
include agent/control/Makefile.inc
include agent/heap/Makefile.inc
include agent/sampler/Makefile.inc
include agent/step/Makefile.inc
