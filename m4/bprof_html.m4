# What the HTML page needs: libdeflate and Base64 always, and Node.js unless the viewer comes
# bundled, as it does in a release archive.
AC_DEFUN([BPROF_HTML], [
    PKG_CHECK_MODULES([HTML], [libdeflate], [], [BPROF_MISSING([libdeflate], [libdeflate-dev])])
    AC_CHECK_LIB([resolv], [__b64_ntop], [HTML_LIBS="$HTML_LIBS -lresolv"],
        [BPROF_MISSING([libresolv], [libc6-dev])])
    AC_ARG_VAR([NODE], [the Node.js that bundles the HTML viewer])
    AC_ARG_VAR([NPM], [the npm that fetches the viewer's libraries])
    AC_PATH_PROG([NODE], [node], [no])
    AC_PATH_PROG([NPM], [npm], [no])
    AS_IF([test ! -f "$srcdir/cli/html/viewer.c"], [
        AS_IF([test "$NODE" = no], [BPROF_MISSING([Node.js], [nodejs])])
        AS_IF([test "$NPM" = no], [BPROF_MISSING([npm], [npm])])
    ])
])
