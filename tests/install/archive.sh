# The archive, which is what `cmake --install` gives: the program, its modules and the C library.
source "$CHECKS/common.sh"
XZ_OPT=${XZ_OPT:--0} cmake --build "$BUILD" --target archive
version=$("$BUILD/bin/wavetrace" --version | cut -d ' ' -f 2)
tar -xf "$BUILD/wavetrace-$version-linux-$(uname -m).tar.xz"
mv wavetrace-* moved
prefix=$PWD/moved
wavetrace=$prefix/bin/wavetrace
is_relocatable "$prefix"

tiny=(--size 32x32 --spp 2 --device cpu)
write_stage ball.usda
stays_in "$prefix" "$wavetrace" render ball.usda -o ball.png "${tiny[@]}" --denoiser oidn --validation
is_png ball.png
for library in vulkan_lvp VkLayer_khronos_validation usd_usdGeom OpenImageDenoise_device_cpu; do
    grep -qF "$prefix/lib/wavetrace/" <(grep "lib$library" loaded)
done
env -i "$wavetrace" devices | grep llvmpipe
stays_in "$prefix" SDL_VIDEO_DRIVER=offscreen "$wavetrace" view ball.usda --size 32x32 --device cpu \
    --quit-after 1 --screenshot view.png
is_png view.png
test -s "$prefix/lib/wavetrace/fonts/Ubuntu-R.ttf"
bare ldd "$prefix/lib/libwavetrace-draco.so" | grep -F "$prefix/lib/wavetrace/libdraco"

# The environment's Open MPI stands in for a site's.
test ! "$(find "$prefix" -name 'libmpi*')"
XDG_CACHE_HOME=$SCRATCH/cache LD_LIBRARY_PATH=$ENVIRONMENT/lib "$ENVIRONMENT/bin/mpirun" -n 2 \
    --allow-run-as-root --oversubscribe "$wavetrace" render ball.usda -o ranks.png "${tiny[@]}" --mpi
is_png ranks.png

for package in mesa-lavapipe openusd openimagedenoise draco libstdcxx vulkan-memory-allocator; do
    test -n "$(find "$prefix/share/doc/wavetrace/licenses/$package" -type f -size +0)"
done

readelf -d "$prefix/lib/libwavetrace.so" | grep -F '[libwavetrace.so.0]'
nm -D --defined-only "$prefix/lib/libwavetrace.so" | cut -d ' ' -f 3 | sort >exported
cat "$prefix"/include/wavetrace/*.h | tr '\n' ' ' | grep -oP 'WT_API [\w *]*?\Kwt_\w+(?=\()' |
    sort | diff - exported

test -f "$prefix/share/doc/wavetrace/examples/still_life.h"
cp -r "$CHECKS/consumer" "$prefix/share/doc/wavetrace/examples/sphere.c" .
cc sphere.c $(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs wavetrace) -o sphere
stays_in "$prefix" ./sphere pkg-config.png
is_png pkg-config.png
cp sphere.c consumer
cmake -S consumer -B consumer/build -G Ninja -DCMAKE_PREFIX_PATH="$prefix"
cmake --build consumer/build
cmp <(bare consumer/build/version) <(echo "$version")
bare consumer/build/sphere cmake.png
cmp cmake.png pkg-config.png

bash -eux -o pipefail "$CHECKS/help.sh" "$prefix"
