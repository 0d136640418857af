# Everything wavetrace builds and tests with, beyond a C/C++ compiler and make.
name: wavetrace
channels: [conda-forge]
dependencies:
  # Build
  - cmake
  - ninja
  - pkgconf
  - patchelf
  - glslang=16
  - spirv-tools
  # Vulkan, with a CPU driver for machines that have no GPU
  - libvulkan-headers=1.4.341
  - libvulkan-loader=1.4.341
  - vulkan-memory-allocator=3.3
  - mesa-lavapipe=26.2
  # Core
  - jansson=2.15
  - openexr=3.4
  - libpng
  - libjpeg-turbo
  - libwebp-base
  - zlib
  - meshoptimizer=1.0
  - popt
  # Optional modules
  - draco
  - openimagedenoise=2.5
  - openmpi=5
  - openusd=25.05
  # The viewer
  - sdl3=3.4
  - imgui=1.92.8
  - font-ttf-ubuntu
  - font-ttf-dejavu-sans-mono
  # The Python package
  - cffi
  - numpy
  # Tests
  - pytest
  - cmocka=2
  - vulkan-validation-layers=1.4.341
