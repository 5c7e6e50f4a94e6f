# BPROF_MISSING(WHAT, DEBIAN-PACKAGE)
AC_DEFUN([BPROF_MISSING], [AC_MSG_ERROR([$1 not found (Debian package: $2)])])

# Sets WARN_CFLAGS to the warnings that the compiler knows, and handles --enable-werror.
AC_DEFUN([BPROF_WARNINGS], [
    AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
    AC_MSG_CHECKING([which warnings $CC knows])
    WARN_CFLAGS=
    bprof_saved_cflags=$CFLAGS
    for flag in -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wpointer-arith \
        -Wstrict-prototypes -Wmissing-prototypes -Wwrite-strings -Wduplicated-cond -Wlogical-op
    do
        CFLAGS="$bprof_saved_cflags -Werror $flag"
        AC_COMPILE_IFELSE([AC_LANG_SOURCE([[extern int unused;]])],
            [WARN_CFLAGS="${WARN_CFLAGS:+$WARN_CFLAGS }$flag"])
    done
    CFLAGS=$bprof_saved_cflags
    AC_MSG_RESULT([$WARN_CFLAGS])
    AS_IF([test "x$enable_werror" = xyes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
    AC_SUBST([WARN_CFLAGS])
])

# Finds a JDK: --with-jdk, else JAVA_HOME, else the one that holds the javac on PATH.
# Sets JDK_HOME, JDK_CPPFLAGS, JAVA and JAVAC.
AC_DEFUN([BPROF_JDK], [
    AC_ARG_WITH([jdk], [AS_HELP_STRING([--with-jdk=DIR],
        [the JDK to build with @<:@default: JAVA_HOME, else that of javac on PATH@:>@])])
    AC_MSG_CHECKING([for a JDK])
    AS_CASE([$with_jdk], ['' | yes], [JDK_HOME=$JAVA_HOME], [JDK_HOME=$with_jdk])
    AS_IF([test -z "$JDK_HOME" && bprof_javac=$(command -v javac)], [
        bprof_javac=$(readlink -f "$bprof_javac")
        JDK_HOME=${bprof_javac%/bin/javac}
    ])
    AC_MSG_RESULT([${JDK_HOME:-no}])
    AS_IF([test -z "$JDK_HOME"], [BPROF_MISSING([a JDK], [default-jdk-headless])])

    dnl -isystem, because the JDK's headers do not pass our warnings.
    JDK_CPPFLAGS="-isystem '$JDK_HOME/include' -isystem '$JDK_HOME/include/linux'"
    AS_IF([test ! -f "$JDK_HOME/include/jvmti.h"],
        [BPROF_MISSING([$JDK_HOME/include/jvmti.h], [default-jdk-headless])])
    AC_SUBST([JDK_HOME])
    AC_SUBST([JDK_CPPFLAGS])
    AC_SUBST([JAVA], ["$JDK_HOME/bin/java"])
    AC_SUBST([JAVAC], ["$JDK_HOME/bin/javac"])
])
