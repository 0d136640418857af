#!/bin/sh
# Creates a conda environment, for make and for CMake.
#
#   environment.sh            prints the tool that it would use; fails if there is none
#   environment.sh LIST DIR   installs what LIST names into DIR, unless DIR holds that already
set -eu

tool=$(command -v micromamba || command -v mamba || command -v conda ||
    echo "${MAMBA_EXE:-${CONDA_EXE:-}}")
if [ $# = 0 ]; then
    [ -n "$tool" ] && echo "$tool"
    exit
fi

# The stamp is a copy of the list, so only a change of content installs again.
list=$1 folder=$2
if ! cmp -s "$list" "$folder/.ready"; then
    if [ -z "$tool" ]; then
        echo "Install micromamba, mamba or conda: $folder must hold what $list lists" >&2
        exit 1
    fi
    echo "Installing what $list lists into $folder"
    rm -rf "$folder"
    CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
        "$tool" env create --quiet --prefix "$(realpath -m "$folder")" --file "$list"
fi
cp "$list" "$folder/.ready"
