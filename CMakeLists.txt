cmake_minimum_required(VERSION 3.25)
project(wavetrace VERSION 0.1.0 LANGUAGES C CXX)

option(WT_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WT_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow -fno-math-errno $<$<BOOL:${WT_WERROR}>:-Werror>)

# The tests link these objects directly, so they reach what the shared library hides.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/modules/")
add_library(wavetrace_objects OBJECT ${sources})
target_include_directories(wavetrace_objects PUBLIC include src)
target_compile_definitions(wavetrace_objects PRIVATE WT_VERSION="${PROJECT_VERSION}")

include(cmake/dependencies.cmake)
include(cmake/vulkan.cmake)
include(cmake/shaders.cmake)
wt_add_shaders(wavetrace_objects wt_builtin_shaders ${PROJECT_SOURCE_DIR}/shaders/kernels)

add_library(wavetrace SHARED)
target_link_libraries(wavetrace PRIVATE wavetrace_objects)
target_include_directories(wavetrace PUBLIC include)
# The pool's threads outlive any one call, so the library must stay mapped.
target_link_options(wavetrace PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
set_target_properties(wavetrace PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

if(WT_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
