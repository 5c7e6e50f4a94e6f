libbprof_la_SOURCES += \
	agent/control/actions.h \
	agent/control/api.c \
	agent/control/channel.c \
	agent/control/channel.h \
	agent/control/control.c \
	agent/control/control.h \
	agent/control/courier.c \
	agent/control/courier.h \
	agent/control/periodic.c \
	agent/control/periodic.h \
	agent/control/requests.c \
	agent/control/requests.h \
	agent/control/signals.c \
	agent/control/signals.h \
	agent/control/support.c \
	agent/control/support.h
