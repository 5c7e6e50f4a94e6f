#!/bin/sh
# Usage: sysroot.sh ARCH FOLDER
# Unpacks Debian's OpenJDK and libffi for ARCH, with all that they depend on, into FOLDER. It needs
# no privilege, and the system's own packages and architectures stay as they are.
set -eu
arch=${1:?usage: sysroot.sh ARCH FOLDER}
root=$(realpath -m "${2:?usage: sysroot.sh ARCH FOLDER}")
[ ! -e "$root/.complete" ] || exit 0
state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT

apt() {
    apt-get -qq -o APT::Architecture="$arch" -o APT::Architectures="$arch" -o Dir::State="$state" \
        -o Dir::State::status="$state/status" -o Dir::Cache="$state" -o Acquire::Retries=3 \
        -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" -o Debug::NoLocking=1 "$@"
}

mkdir -p "$root" "$state/lists/partial" "$state/archives/partial"
: >"$state/status"
apt update
apt install --download-only --no-install-recommends openjdk-17-jre-headless libffi-dev
for package in "$state"/archives/*.deb; do
    dpkg -x "$package" "$root"
done

# An absolute link would lead out of the folder.
find "$root" -type l -lname '/*' | while IFS= read -r link; do
    ln -sfnr "$root$(readlink "$link")" "$link"
done
: >"$root/.complete"
