lib_LTLIBRARIES += libbprof.la
libbprof_la_SOURCES = \
	agent/agent.c agent/agent.h agent/arrays.c agent/assemble.c agent/assemble.h \
	agent/classes.c agent/classes.h agent/dump.c agent/dump.h agent/frames.c agent/frames.h \
	agent/hash.h agent/hook.c agent/hook.h agent/hotspot.c agent/hotspot.h agent/intrinsics.c \
	agent/off_heap.c agent/options.c agent/options.h agent/snapshot.c agent/snapshot.h \
	agent/store.h agent/table.h agent/tally.c agent/tally.h agent/threads.c agent/threads.h \
	agent/virtual.c agent/virtual.h agent/vm.c \
	agent/catalog.c agent/catalog.h agent/origin.c agent/origin.h \
	agent/sampler/parked.c agent/sampler/parked.h \
	agent/sampler/arch.h agent/sampler/code_cache.c agent/sampler/code_cache.h \
	agent/sampler/collector.c agent/sampler/collector.h agent/sampler/events.c \
	agent/sampler/events.h agent/sampler/journal.c agent/sampler/journal.h \
	agent/sampler/perf.c agent/sampler/perf.h agent/sampler/publish.c \
	agent/sampler/publish.h agent/sampler/raw.h agent/sampler/sampler.c \
	agent/sampler/sampler.h agent/sampler/stacks.c agent/sampler/stacks.h \
	agent/sampler/symbols.c agent/sampler/symbols.h agent/sampler/tasks.c \
	agent/sampler/tasks.h agent/sampler/ticks.c agent/sampler/ticks.h \
	agent/sampler/walk.c agent/sampler/walk.h \
	agent/assemble_paths.c agent/contexts.c agent/contexts.h agent/paths.c agent/paths.h \
	agent/durations.c agent/durations.h agent/trace.c agent/trace.h agent/trace_log.c \
	agent/trace_log.h agent/native_closure.c agent/native_closure.h agent/native_meter.c \
	agent/native_meter.h agent/native_rules.c agent/native_rules.h agent/natives.c agent/natives.h \
	agent/runtime/builder.c agent/runtime/builder.h agent/runtime/runtime.c agent/runtime/runtime.h
libbprof_la_CPPFLAGS = $(AM_CPPFLAGS) $(JDK_CPPFLAGS) $(FFI_CFLAGS)
# Lazy binding would take kilobytes of a signal handler's stack.
libbprof_la_LDFLAGS = $(MODULE_LDFLAGS) -pthread -Wl,-z,now
libbprof_la_LIBADD = hprof-format/libhprof.la crw/libcrw.la $(FFI_LIBS) -ldl
