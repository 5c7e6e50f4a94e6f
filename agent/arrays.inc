libbprof_la_SOURCES += \
	agent/array_rows.c \
	agent/arrays.h \
	agent/cvm.c \
	agent/cvm.h \
	agent/runtime/unsafe.c \
	agent/runtime/unsafe.h \
	agent/zero.c
