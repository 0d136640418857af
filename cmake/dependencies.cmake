# Finds the libraries of the core and links them to wavetrace_objects.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(OpenEXR 3 REQUIRED)
find_package(Vulkan 1.3 REQUIRED)
pkg_check_modules(core REQUIRED IMPORTED_TARGET jansson libpng libjpeg libwebp zlib)

target_link_libraries(wavetrace_objects PUBLIC
    Threads::Threads meshoptimizer::meshoptimizer OpenEXR::OpenEXRCore Vulkan::Vulkan
    PkgConfig::core m ${CMAKE_DL_LIBS})
