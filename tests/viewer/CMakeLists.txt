# The viewer's tests. They link its objects, so they exist only where it can be built.
add_executable(bench_frame_times ${PROJECT_SOURCE_DIR}/bench/frame_times.c)
target_link_libraries(bench_frame_times PRIVATE wavetrace)

if(NOT TARGET viewer_objects)
    add_test(NAME test_viewer COMMAND ${CMAKE_COMMAND} -E echo "skipped: no SDL3 or Dear ImGui")
    set_tests_properties(test_viewer PROPERTIES SKIP_REGULAR_EXPRESSION skipped)
    return()
endif()

file(GLOB viewer_tests CONFIGURE_DEPENDS test_*.c)
foreach(source ${viewer_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source} desktop.c)
    target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/apps
                                               ${PROJECT_BINARY_DIR}/apps/viewer)
    target_compile_definitions(${name} PRIVATE TEST_SOURCE_DIRECTORY="${CMAKE_CURRENT_SOURCE_DIR}")
    target_link_libraries(${name} PRIVATE viewer_objects test_support)
    target_link_options(${name} PRIVATE LINKER:--wrap=main)
    add_dependencies(${name} viewer_module)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 COST 20)
endforeach()
