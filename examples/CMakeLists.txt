# Short programs on the public API, and the generator of the scene that `make demo` renders.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

foreach(example sphere edits views own_device)
    add_executable(${example} ${example}.c)
    target_link_libraries(${example} PRIVATE wavetrace m)
    if(WT_BUILD_TESTS)
        add_test(NAME example_${example} COMMAND ${example})
        wt_validate_test(example_${example})
    endif()
endforeach()
target_link_libraries(own_device PRIVATE Vulkan::Vulkan)

add_executable(make_demo_scene make_demo_scene.c)
pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
target_link_libraries(make_demo_scene PRIVATE PkgConfig::jansson m)
add_custom_command(OUTPUT demo.gltf demo.bin COMMAND make_demo_scene DEPENDS make_demo_scene
                   COMMENT "Generating the demo scene")
add_custom_target(demo_scene ALL DEPENDS demo.gltf)
