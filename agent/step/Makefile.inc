libbprof_la_SOURCES += \
	agent/step/steps.c
