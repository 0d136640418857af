# What the checks share.
REUSE=(-DCMAKE_{C,CXX}_COMPILER_LAUNCHER="$CHECKS/reuse.sh"
    -DWT_{GLSLANG,SPIRV_OPT}="$CHECKS/reuse.sh")

# Runs a command with no environment but a cache of kernels.
bare() { env -i XDG_CACHE_HOME="$SCRATCH/cache" "$@"; }

is_png() { [[ $(head -c 4 "$1" | tail -c 3) == PNG && $(stat -c %s "$1") -gt 300 ]]; }

# Fails if the files under $1 name the checkout's libraries or the environment, or link out of $1.
is_relocatable() {
    if grep -rlF -e "$ENVIRONMENT" -e "$BUILD/lib" "$1"; then return 1; fi
    [[ ! $(find "$1" -type l -lname '*/*') ]]
}

# Runs a bare command, and fails if it loaded a library from outside $1 and the system's folders.
stays_in() {
    local folder=$1
    shift
    rm -f loaded.*
    bare LD_DEBUG=files LD_DEBUG_OUTPUT="$PWD/loaded" "$@"
    sed -n 's/.*calling init: //p' loaded.* >loaded
    grep -qF "$folder" loaded
    if grep -vF "$folder" loaded | grep -vE '^(/usr)?/lib(64)?/'; then return 1; fi
}

write_stage() {
    printf '#usda 1.0\ndef Sphere "ball" {}\n' >"$1"
}
