# A plain `make` builds each file that the manual uses after it. CI has built everything by now, so
# this asks Ninja what its targets need.
targets=$(make -sC "$SOURCE" --dry-run --assume-old=configure all | sed -n '/--target/,$p' |
    grep -oP "'\K\w+(?=')")
ninja -C "$BUILD" -t inputs $targets >needed
for file in bin/wavetrace lib/libwavetrace.so python/wavetrace/_ffi.py examples/demo.gltf; do
    grep -qF "$file" needed
done
