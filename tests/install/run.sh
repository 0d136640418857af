#!/usr/bin/env bash
# Installs wavetrace in each way that docs/install.md describes, and uses it from outside the
# checkout. `make test-install` runs this after a build.
#
# Usage: run.sh BUILD [CHECK...], where a check is make, archive, fetch or wheel
set -euo pipefail
export CHECKS=$(realpath "$(dirname "$0")") BUILD=$(realpath "$1")
export SOURCE=$(realpath "$CHECKS/../..") SCRATCH=$(mktemp -d)
export ENVIRONMENT=$(realpath "$(dirname "$(realpath "$BUILD/lib/wavetrace/libvulkan_lvp.so")")/..")
trap 'rm -rf "$SCRATCH"' EXIT
shift

# A repository of the working tree, with the changes that are not committed yet.
export REPOSITORY=$SCRATCH/repository
git init -q -b main "$REPOSITORY"
git -C "$SOURCE" --git-dir "$REPOSITORY/.git" add --all
git -C "$REPOSITORY" -c user.name=test -c user.email=test@localhost commit -q -m snapshot

lane() {
    local status=0
    for check; do
        mkdir "$SCRATCH/$check"
        SECONDS=0
        if (cd "$SCRATCH/$check" && bash -eux -o pipefail "$CHECKS/$check.sh") \
            >"$SCRATCH/$check.log" 2>&1; then
            echo "install: $check passed in $SECONDS s"
        else
            tail -n 60 "$SCRATCH/$check.log"
            echo "install: $check FAILED"
            status=1
        fi
    done
    return $status
}

if (($#)); then
    lane "$@"
    exit
fi
lane wheel &
status=0
lane make archive fetch || status=1
wait $! || status=1
exit $status
