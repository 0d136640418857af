# The optional module that reads USD stages. The library loads it when a file needs it.
# OpenUSD's own CMake package would ask for OpenGL and more, which the module does not use.
add_custom_target(usd_module)
find_path(WT_USD_INCLUDE_DIRECTORY pxr/imaging/pxOsd/refinerFactory.h)
set(usd_libraries "")
foreach(name usd_usdSkel usd_usdLux usd_usdShade usd_usdGeom usd_usd usd_pcp usd_sdf usd_ar usd_plug
        usd_geomUtil usd_pxOsd usd_vt usd_gf usd_tf usd_arch osdCPU tbb)
    find_library(WT_LIBRARY_${name} ${name})
    list(APPEND usd_libraries ${WT_LIBRARY_${name}})
endforeach()
if(NOT WT_USD_INCLUDE_DIRECTORY OR usd_libraries MATCHES NOTFOUND)
    message(STATUS "OpenUSD was not found: USD stages will be refused")
    return()
endif()

add_library(wavetrace-usd MODULE src/modules/usd/adapter.cpp src/modules/usd/subdivide.cpp)
add_dependencies(usd_module wavetrace-usd)
target_compile_definitions(wavetrace_objects INTERFACE WT_HAS_USD)
target_include_directories(wavetrace-usd PRIVATE include src)
target_include_directories(wavetrace-usd SYSTEM PRIVATE ${WT_USD_INCLUDE_DIRECTORY})
target_link_libraries(wavetrace-usd PRIVATE ${usd_libraries} ${CMAKE_DL_LIBS})
# This also puts -std on the command line, which clang-tidy needs.
set_target_properties(wavetrace-usd PROPERTIES CXX_EXTENSIONS OFF)
target_link_options(wavetrace-usd PRIVATE LINKER:--no-as-needed LINKER:--no-undefined)
# The adapter's time goes into OpenUSD's libraries, so more optimisation only slows the build.
# OpenUSD's headers tell TBB's versions apart without including the header that says which it is.
set_property(SOURCE src/modules/usd/adapter.cpp PROPERTY COMPILE_OPTIONS
    -O1 -Wno-deprecated -include tbb/version.h)
set_property(SOURCE src/modules/usd/subdivide.cpp PROPERTY COMPILE_OPTIONS -O2)
configure_file(src/modules/usd/plugin.json lib/libwavetrace-usd.json COPYONLY)

# A build with Python bindings leaves Python's symbols for its user to supply.
find_library(WT_LIBRARY_usd_python usd_python)
if(WT_LIBRARY_usd_python)
    # It must be the Python beside OpenUSD. Under pip, FindPython would give pip's.
    file(GLOB python_headers ${WT_USD_INCLUDE_DIRECTORY}/python3.*/Python.h)
    if(python_headers MATCHES "/(python3[^/]*)/Python.h$")
        find_library(WT_LIBRARY_python ${CMAKE_MATCH_1} HINTS ${WT_USD_INCLUDE_DIRECTORY}/../lib
                     REQUIRED)
        target_include_directories(wavetrace-usd SYSTEM PRIVATE
            ${WT_USD_INCLUDE_DIRECTORY}/${CMAKE_MATCH_1})
        set(python ${WT_LIBRARY_python})
    else()
        find_package(Python3 REQUIRED COMPONENTS Development.Embed)
        set(python Python3::Python)
    endif()
    target_link_libraries(wavetrace-usd PRIVATE ${WT_LIBRARY_usd_python} ${python})
endif()
