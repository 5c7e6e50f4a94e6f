bprof_SOURCES += \
	cli/legacy/convert.c \
	cli/legacy/legacy.h \
	cli/legacy/names.c \
	cli/legacy/read_binary.c \
	cli/legacy/read_text.c \
	cli/legacy/sections.h
