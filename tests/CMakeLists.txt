# Each test_*.c is one cmocka program. support/ holds what they share.
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support})
target_include_directories(test_support PUBLIC .)
wt_add_shaders(test_support test_shaders ${CMAKE_CURRENT_SOURCE_DIR}/kernels)
set_property(SOURCE support/gpu.c PROPERTY COMPILE_DEFINITIONS
    TEST_CACHE_DIRECTORY="${CMAKE_CURRENT_BINARY_DIR}/cache")
target_link_libraries(test_support PUBLIC wavetrace_objects PkgConfig::cmocka)
set(WT_SHARED_DIRECTORY ${PROJECT_SOURCE_DIR}/../shared CACHE PATH "Outside sample files")
target_compile_definitions(test_support PUBLIC WT_SHARED_DIRECTORY="${WT_SHARED_DIRECTORY}")

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE test_support)
    target_link_options(${name} PRIVATE LINKER:--wrap=main) # see support/gpu.c
    if(name MATCHES "^test_(cli|batch|checkpoint|merge)")
        add_dependencies(${name} wavetrace_cli)
    endif()
    if(name STREQUAL "test_cli_mpi" AND WT_MPIRUN)
        add_dependencies(${name} mpi_module usd_module)
        target_compile_definitions(${name} PRIVATE WT_MPIRUN="${WT_MPIRUN}")
    endif()
    if(name MATCHES "denoise$|cli_devices")
        add_dependencies(${name} oidn_module)
    endif()
    if(name MATCHES "^test_usd")
        add_dependencies(${name} usd_module)
    endif()
    add_test(NAME ${name} COMMAND ${name})
endforeach()

# The longest start first, so that no core idles at the end.
set_tests_properties(test_live_property test_fit PROPERTIES COST 100)
set_tests_properties(test_restir test_nrc test_caustics_paths test_cli_fit test_gradient test_cli_mpi
                     PROPERTIES COST 50)

# Open MPI leaks through asprintf, and only the slow unwinder sees past that to its library.
set_property(TEST test_cli_mpi PROPERTY ENVIRONMENT_MODIFICATION
    ASAN_OPTIONS=string_append::fast_unwind_on_malloc=0:malloc_context_size=8)

# lavapipe's subgroups have a lane for each 32 bits of this width.
foreach(bits 128 512)
    add_test(NAME test_gpu_portable_${bits} COMMAND test_gpu_portable queues*)
    set_property(TEST test_gpu_portable_${bits} PROPERTY ENVIRONMENT LP_NATIVE_VECTOR_WIDTH=${bits})
endforeach()
add_test(NAME test_nrc_network_512 COMMAND test_nrc_network)
set_property(TEST test_nrc_network_512 PROPERTY ENVIRONMENT
    LP_NATIVE_VECTOR_WIDTH=512 CMOCKA_TEST_FILTER=learns*)

find_package(Python REQUIRED COMPONENTS Interpreter)
add_test(NAME test_manual COMMAND ${Python_EXECUTABLE} ${PROJECT_SOURCE_DIR}/tools/check_manual.py
                                  $<TARGET_FILE:wavetrace_cli>)

add_subdirectory(failures)
add_subdirectory(layout)
add_subdirectory(pairs)
add_subdirectory(viewer)

# A benchmark, here because it shares the tests' walk of the tree.
add_executable(bench_tree ${PROJECT_SOURCE_DIR}/bench/tree.c)
target_link_libraries(bench_tree PRIVATE test_support)
add_executable(bench_gradient_step ${PROJECT_SOURCE_DIR}/bench/gradient_step.c)
target_link_libraries(bench_gradient_step PRIVATE wavetrace m)

# Another, which times the parts of a group's work.
add_executable(bench_devices ${PROJECT_SOURCE_DIR}/bench/devices.c)
target_link_libraries(bench_devices PRIVATE wavetrace_objects)

add_executable(bench_edits ${PROJECT_SOURCE_DIR}/bench/edits.c)
target_link_libraries(bench_edits PRIVATE wavetrace m)

add_executable(bench_whole_process ${PROJECT_SOURCE_DIR}/bench/whole_process.c)
target_link_libraries(bench_whole_process PRIVATE wavetrace)
