# bprof.jar needs a JDK whose tools run here. A board's JDK may be good only for its headers.
AC_DEFUN([BPROF_API], [
    AC_MSG_CHECKING([whether bprof.jar can be built])
    AS_IF([test -x "$JDK_HOME/bin/jar" && "$JAVAC" -version >/dev/null 2>&1],
        [bprof_have_javac=yes], [bprof_have_javac=no])
    AC_MSG_RESULT([$bprof_have_javac])
    AM_CONDITIONAL([HAVE_JAVAC], [test "$bprof_have_javac" = yes])
])
