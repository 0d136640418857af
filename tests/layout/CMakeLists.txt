# Shows that a struct which drifts between C and GLSL fails the build. Each case builds the same
# shader the way the library's are built, against a C side that differs in one respect.
function(add_layout_case case expected)
    set(target layout_${case})
    add_library(${target} OBJECT EXCLUDE_FROM_ALL)
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    wt_add_shaders(${target} ${target} ${CMAKE_CURRENT_SOURCE_DIR}/kernels)
    target_include_directories(${target} PRIVATE
        ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
    string(TOUPPER ${case} macro)
    target_compile_definitions(${target} PRIVATE DRIFT_${macro})
    target_compile_options(${target} PRIVATE -include ${CMAKE_CURRENT_SOURCE_DIR}/kernels/record.h)
    add_test(NAME ${target} COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target ${target})
    set_tests_properties(${target} PROPERTIES RESOURCE_LOCK build_tree)
    if(expected)
        set_tests_properties(${target} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
    endif()
endfunction()

add_layout_case(none "")
add_layout_case(order "wt_gpu_record.weight is at offset 20 in GLSL")
add_layout_case(width "wt_gpu_record.count has 4 bytes in GLSL")
add_layout_case(stride "wt_gpu_record.uvs.0. has 8 bytes in GLSL")
add_layout_case(tail "wt_gpu_record has 48 bytes in GLSL")
