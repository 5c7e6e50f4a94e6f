#!/bin/sh
# Usage: cross-build.sh ARCH SYSROOT FOLDER [OPTION]...
# Builds for a board in FOLDER, with the libffi of a sysroot.sh linked in. OPTIONs go to configure.
set -eu
source=$(realpath "$(dirname "$0")/../..")
case ${1:-} in
armhf) triplet=arm-linux-gnueabihf ;;
armel) triplet=arm-linux-gnueabi ;;
arm64) triplet=aarch64-linux-gnu ;;
*)
    echo "usage: cross-build.sh armhf|armel|arm64 SYSROOT FOLDER [OPTION]..." >&2
    exit 2
    ;;
esac
root=$(realpath "$2")
mkdir -p "$3"
cd "$3"
shift 3
ln -sfn "$root" sysroot
[ -e Makefile ] || "$source/configure" -q --build="$("$source/build-aux/config.guess")" \
    --host=$triplet --without-check --enable-werror CC=$triplet-gcc \
    FFI_CFLAGS="-isystem $root/usr/include/$triplet" \
    FFI_LIBS="-Wl,$root/usr/lib/$triplet/libffi_pic.a,--exclude-libs,libffi_pic.a" "$@"
make -s all tests/vm/libnatives.la
