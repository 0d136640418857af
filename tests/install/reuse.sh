#!/usr/bin/env bash
# Stands in for the compilers in a nested build, and copies what the main build ($BUILD) made of the
# same sources. A few are compiled all the same, to try the nested build's own flags.
set -eu
for word; do
    [[ ${previous-} == -o ]] && output=$word
    previous=$word
done
case $output in
*.spv) cp "$BUILD/wt_builtin_shaders/${output##*/}" "$output" ;;
*/src/base/* | */src/modules/mpi/*) exec "$@" ;;
*) cp "$BUILD/CMakeFiles/${output#*CMakeFiles/}" "$output" 2>/dev/null || exec "$@" ;;
esac
