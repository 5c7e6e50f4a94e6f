bprof_SOURCES += \
	cli/export/export.c \
	cli/export/export.h \
	cli/export/formats.def \
	cli/export/output.c
