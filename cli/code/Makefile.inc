bprof_SOURCES += \
	cli/code/dalvik_operands.c \
	cli/excerpt.c \
	cli/excerpt.h
