# A user's project: on an installed wavetrace, or on one fetched from the git URL `REPOSITORY`.
cmake_minimum_required(VERSION 3.25)
project(consumer C CXX)

if(REPOSITORY)
    include(FetchContent)
    FetchContent_Declare(wavetrace GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
    FetchContent_MakeAvailable(wavetrace)
else()
    find_package(wavetrace 0.1 REQUIRED)
endif()

add_executable(sphere sphere.c)
target_link_libraries(sphere PRIVATE wavetrace::wavetrace)

# A C++ user, whose own runtime may be older than the one that wavetrace's dependencies need.
file(CONFIGURE OUTPUT version.cpp CONTENT [[
#include <iostream>
#include <wavetrace/wavetrace.h>
int main() { std::cout << wt_version() << '\n'; }
]])
add_executable(version ${CMAKE_CURRENT_BINARY_DIR}/version.cpp)
target_link_libraries(version PRIVATE wavetrace::wavetrace)
