check_LTLIBRARIES += tests/control/libfaults.la tests/control/libwitness.la
tests_control_libfaults_la_SOURCES = tests/control/faults.c
tests_control_libfaults_la_LDFLAGS = $(VM_TEST_LDFLAGS)
tests_control_libwitness_la_SOURCES = tests/control/witness.c
tests_control_libwitness_la_CPPFLAGS = $(AM_CPPFLAGS) $(JDK_CPPFLAGS)
tests_control_libwitness_la_LDFLAGS = $(VM_TEST_LDFLAGS)

EXTRA_DIST += \
	tests/control/Api.java \
	tests/control/Hog.java \
	tests/control/Puppet.java \
	tests/control/Witness.java \
	tests/control/faults.py \
	tests/control/live.py \
	tests/real tests/soak
