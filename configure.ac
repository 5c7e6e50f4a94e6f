AC_PREREQ([2.69])
AC_INIT([bprof], [0.1.0])
AC_CONFIG_SRCDIR([include/options.def])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])

dnl A board has little flash, and the probes, which are bytecode, lose nothing by this.
AS_IF([test "$cross_compiling" != no], [: "${CFLAGS=-g -Os -ffunction-sections -fdata-sections}"])
AC_PROG_CC
AM_PROG_AR
AC_SYS_LARGEFILE
LT_INIT([disable-static pic-only])

BPROF_WARNINGS
BPROF_JDK

AC_CHECK_HEADER([uthash.h], [], [BPROF_MISSING([uthash.h], [uthash-dev])])
m4_ifndef([PKG_PROG_PKG_CONFIG], [m4_fatal([pkg.m4 is missing (Debian package: pkg-config)])])
PKG_PROG_PKG_CONFIG
AS_IF([test -z "$PKG_CONFIG"], [BPROF_MISSING([pkg-config], [pkg-config])])
PKG_CHECK_MODULES([FFI], [libffi], [], [BPROF_MISSING([libffi], [libffi-dev])])

dnl A board gets the agent and the control verbs, which need only libc and libffi.
AC_ARG_ENABLE([host-tools],
    [AS_HELP_STRING([--enable-host-tools],
        [build the verbs that read dumps @<:@default: unless cross-compiling@:>@])],
    [],
    [AS_IF([test "$cross_compiling" = yes], [enable_host_tools=no], [enable_host_tools=yes])])
AM_CONDITIONAL([HOST_TOOLS], [test "x$enable_host_tools" != xno])
AS_IF([test "x$enable_host_tools" != xno], [
    PKG_CHECK_MODULES([JANSSON], [jansson], [], [BPROF_MISSING([Jansson], [libjansson-dev])])
    PKG_CHECK_MODULES([LIBZIP], [libzip], [], [BPROF_MISSING([libzip], [libzip-dev])])
    BPROF_EXPORT
    BPROF_HTML
])
BPROF_API

dnl Only the tests need Check and Python.
AC_ARG_WITH([check],
    [AS_HELP_STRING([--with-check], [build the C unit tests @<:@default: if Check is found@:>@])])
have_check=no
AS_IF([test "x$with_check" != xno],
    [PKG_CHECK_MODULES([CHECK], [check], [have_check=yes],
        [AS_IF([test "x$with_check" = xyes], [BPROF_MISSING([Check], [check])])])])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
AC_ARG_VAR([PYTHON], [the Python 3 that runs the tests and the benchmark])
AC_PATH_PROG([PYTHON], [python3], [python3])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
