# FetchContent from a git URL, where the dependencies are not installed.
source "$CHECKS/common.sh"
cp -r "$CHECKS/consumer/." "$SOURCE/examples/sphere.c" .
mkdir tools
ln -s "$(command -v ninja)" tools
# The system's CMake is the older one, so it is tried if it will do.
head -n 1 "$SOURCE/CMakeLists.txt" >recent.cmake
/usr/bin/cmake -P recent.cmake || ln -s "$(command -v cmake)" tools
conda=$(sh "$SOURCE/cmake/environment.sh")
export PATH=$PWD/tools:/usr/bin:/bin

# CMake would search the prefix that it is installed in.
configure=(cmake -S . -G Ninja -DREPOSITORY="file://$REPOSITORY")
if "${configure[@]}" -B refused -DCMAKE_IGNORE_PREFIX_PATH="$ENVIRONMENT;/usr;/" \
    -DWT_CREATE_ENVIRONMENT=OFF 2>refusal; then exit 1; fi
grep vk_mem_alloc.h refusal

ln -s "$conda" tools
"${configure[@]}" -B build -DCMAKE_IGNORE_PREFIX_PATH="$ENVIRONMENT" "${REUSE[@]}"
cmake --build build
stays_in "$PWD/build" build/sphere sphere.png
is_png sphere.png
bare build/version
