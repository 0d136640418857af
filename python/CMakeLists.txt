# The Python package, laid out in build/python so that it can be imported from there.
add_custom_target(python_package)
find_package(Python 3.11 QUIET COMPONENTS Interpreter)
if(Python_FOUND)
    execute_process(COMMAND ${Python_EXECUTABLE} -c "import cffi" RESULT_VARIABLE lacks_cffi
                    ERROR_QUIET)
endif()
if(NOT Python_FOUND OR lacks_cffi)
    message(STATUS "Python with cffi was not found: its package will not be built")
    return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/wavetrace)
file(MAKE_DIRECTORY ${package})
file(GLOB package_files CONFIGURE_DEPENDS wavetrace/*.py wavetrace/*.pyi wavetrace/py.typed)
foreach(source ${package_files})
    cmake_path(GET source FILENAME name)
    file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ../../lib ${package}/lib SYMBOLIC)

file(GLOB headers CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/wavetrace/*.h)
add_custom_command(
    OUTPUT ${package}/_ffi.py
    COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/declare.py ${CMAKE_C_COMPILER}
            ${PROJECT_SOURCE_DIR}/include ${package}/_ffi.py
    DEPENDS declare.py ${headers}
    COMMENT "Declaring the C API for Python"
    VERBATIM)
add_custom_target(python_declarations ALL DEPENDS ${package}/_ffi.py)
add_dependencies(python_package python_declarations wavetrace)

# The wheel holds the library, its modules and all that they need. It can hold no links.
if(SKBUILD)
    set(modules draco spirv oidn usd)
    add_dependencies(python_package oidn_module usd_module)
    set_property(TARGET wavetrace PROPERTY VERSION)
    install(FILES ${package}/_ffi.py DESTINATION wavetrace COMPONENT python)
    install(TARGETS wavetrace LIBRARY DESTINATION wavetrace/lib COMPONENT python NAMELINK_SKIP)
    wt_install_runtime(COMPONENT python DESTINATION wavetrace/lib MODULES ${modules}
        BINARIES wavetrace/lib/$<TARGET_FILE_NAME:wavetrace> LICENCES wavetrace/licenses
        WITHOUT fonts layers lvp_icd.json)
endif()

if(WT_BUILD_TESTS)
    add_test(NAME test_python
        COMMAND ${Python_EXECUTABLE} -B -m pytest -q -rs -s -p no:cacheprovider
                ${CMAKE_CURRENT_SOURCE_DIR}/tests)
    set_property(TEST test_python PROPERTY COST 20)
    set_property(TEST test_python PROPERTY ENVIRONMENT
        PYTHONPATH=${CMAKE_CURRENT_BINARY_DIR} XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache
        GALLIVM_PERF=nopt WAVETRACE=$<TARGET_FILE:wavetrace_cli>)
    wt_validate_test(test_python)
    if(WT_SANITIZE) # Python itself frees little at its end
        set_property(TEST test_python APPEND PROPERTY ENVIRONMENT
            LD_PRELOAD=${WT_SANITIZER_PRELOAD} LSAN_OPTIONS=detect_leaks=0 PYTHONMALLOC=malloc)
    endif()
endif()
