EXTRA_DIST += tests/boards/cross-build.sh tests/boards/sysroot.sh
