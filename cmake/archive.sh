#!/bin/sh
# archive.sh CMAKE BUILD NAME: installs BUILD into BUILD/NAME.tar.xz. XZ_OPT sets the level.
set -eu
cmake=$1 build=$2 name=$3
stage=$build/archive
rm -rf "$stage"
trap 'rm -rf "$stage"' EXIT
DESTDIR= "$cmake" --install "$build" --prefix "$stage/$name" >/dev/null

if ! ls "$stage/$name"/share/doc/*/licenses/README >/dev/null 2>&1; then
    echo "This build uses the system's packages, so its archive would not run elsewhere." >&2
    exit 1
fi
if find "$stage/$name"/share/doc/*/licenses -type d -empty | grep . >&2; then
    echo "These licences have left conda's package cache. Create the environment again." >&2
    exit 1
fi

XZ_OPT="--threads=0 ${XZ_OPT:-}" tar --create --xz --sort=name --owner=0 --group=0 \
    --numeric-owner --file "$stage/$name.tar.xz" --directory "$stage" "$name"
mv "$stage/$name.tar.xz" "$build"
echo "Wrote $build/$name.tar.xz"
