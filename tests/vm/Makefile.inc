# What the tests on real VMs need built. The benchmark times crw-jar.
if HOST_TOOLS
noinst_PROGRAMS += tests/vm/crw-jar
endif
tests_vm_crw_jar_SOURCES = tests/vm/crw-jar.c
tests_vm_crw_jar_CFLAGS = $(AM_CFLAGS) $(LIBZIP_CFLAGS)
tests_vm_crw_jar_LDADD = crw/libcrw.la $(LIBZIP_LIBS)

# Without -rpath, libtool makes only a static copy of a library that is never installed.
VM_TEST_LDFLAGS = $(MODULE_LDFLAGS) -rpath $(libdir) -pthread
check_LTLIBRARIES += tests/vm/libstep.la tests/vm/libattach.la
tests_vm_libstep_la_SOURCES = tests/vm/step.c
tests_vm_libstep_la_CPPFLAGS = $(AM_CPPFLAGS) $(JDK_CPPFLAGS)
tests_vm_libstep_la_LDFLAGS = $(VM_TEST_LDFLAGS)
tests_vm_libstep_la_LIBADD = crw/libcrw.la
tests_vm_libattach_la_SOURCES = tests/vm/attach.c
tests_vm_libattach_la_CPPFLAGS = $(AM_CPPFLAGS) $(JDK_CPPFLAGS)
tests_vm_libattach_la_LDFLAGS = $(VM_TEST_LDFLAGS)
check_LTLIBRARIES += tests/vm/libnatives.la tests/vm/libno-closures.la
tests_vm_libnatives_la_SOURCES = tests/vm/natives.c
tests_vm_libnatives_la_CPPFLAGS = $(AM_CPPFLAGS) $(JDK_CPPFLAGS)
tests_vm_libnatives_la_LDFLAGS = $(VM_TEST_LDFLAGS)
tests_vm_libno_closures_la_SOURCES = tests/vm/no-closures.c
tests_vm_libno_closures_la_LDFLAGS = $(VM_TEST_LDFLAGS)
check_LTLIBRARIES += tests/vm/libsampled.la
tests_vm_libsampled_la_SOURCES = tests/vm/sampled.c
tests_vm_libsampled_la_CPPFLAGS = $(AM_CPPFLAGS) $(JDK_CPPFLAGS)
tests_vm_libsampled_la_LDFLAGS = $(VM_TEST_LDFLAGS)

EXTRA_DIST += \
	tests/vm/catalogue.py \
	tests/vm/languages \
	tests/vm/libraries \
	tests/vm/loom \
	tests/vm/programs \
	tests/vm/random_source.py \
	tests/vm/runtime \
	tests/vm/sampled \
	tests/vm/stepping.py \
	tests/vm/timed \
	tests/vm/timing.py \
	tests/vm/tools
