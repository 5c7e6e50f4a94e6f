EXTRA_DIST += tests/boards/cross-build.sh tests/boards/programs tests/boards/small.py \
	tests/boards/sysroot.sh
