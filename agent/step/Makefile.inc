libbprof_la_SOURCES += \
	agent/step/art.c \
	agent/step/art.h \
	agent/step/book.c \
	agent/step/book.h \
	agent/step/crew.c \
	agent/step/crew.h \
	agent/step/methods.c \
	agent/step/methods.h \
	agent/step/publish.c \
	agent/step/publish.h \
	agent/step/reveal.c \
	agent/step/reveal.h \
	agent/step/shape.c \
	agent/step/shape.h \
	agent/step/stepper.c \
	agent/step/stepper.h \
	agent/step/steps.c \
	agent/step/steps.h \
	agent/step/switches.c \
	agent/step/switches.h
