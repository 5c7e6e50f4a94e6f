# Finds what `bprof export` needs: zlib, and protobuf-c with its compiler.
AC_DEFUN([BPROF_EXPORT], [
    PKG_CHECK_MODULES([ZLIB], [zlib], [], [BPROF_MISSING([zlib], [zlib1g-dev])])
    PKG_CHECK_MODULES([PROTOBUF_C], [libprotobuf-c], [],
        [BPROF_MISSING([protobuf-c], [libprotobuf-c-dev])])
    AC_ARG_VAR([PROTOC_C], [the compiler of protobuf-c])
    AC_CHECK_PROGS([PROTOC_C], [protoc-c])
    AS_IF([test -z "$PROTOC_C"], [BPROF_MISSING([protoc-c], [protobuf-c-compiler])])
])
