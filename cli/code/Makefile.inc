bprof_SOURCES += \
	cli/code/class_code.c \
	cli/code/class_code.h \
	cli/code/classpath.c \
	cli/code/classpath.h \
	cli/code/dalvik_operands.c \
	cli/code/dex.c \
	cli/code/dex.h \
	cli/excerpt.c \
	cli/excerpt.h \
	cli/files.c \
	cli/files.h
