libbprof_la_SOURCES += \
	agent/control/control.h
