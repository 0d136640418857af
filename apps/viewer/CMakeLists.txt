# The viewer: a module that only `wavetrace view` loads. It sees only the public headers.
add_custom_target(viewer_module)
find_package(SDL3 3.2 QUIET CONFIG)
find_path(WT_IMGUI_INCLUDE_DIRECTORY imgui_impl_vulkan.h PATH_SUFFIXES imgui)
find_library(WT_IMGUI_LIBRARY imgui)
if(NOT SDL3_FOUND OR NOT WT_IMGUI_INCLUDE_DIRECTORY OR NOT WT_IMGUI_LIBRARY)
    message(STATUS "SDL3 or Dear ImGui was not found: `wavetrace view` will be refused")
    return()
endif()

pkg_check_modules(jansson REQUIRED IMPORTED_TARGET jansson)
file(GLOB viewer_sources CONFIGURE_DEPENDS *.c *.cpp)
add_library(viewer_objects OBJECT ${viewer_sources})
target_include_directories(viewer_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(viewer_objects SYSTEM PRIVATE ${WT_IMGUI_INCLUDE_DIRECTORY})
target_compile_options(viewer_objects PRIVATE -Wno-missing-field-initializers)
target_include_directories(viewer_objects PUBLIC ${PROJECT_SOURCE_DIR}/include)
# SDL3 comes first: ImGui's library brings SDL2, whose functions have the same names.
target_link_libraries(viewer_objects PUBLIC
    SDL3::SDL3 ${WT_IMGUI_LIBRARY} Vulkan::Vulkan PkgConfig::jansson Threads::Threads m)

# Writes the header NAME.h, with the SPIR-V as the array NAME. Further arguments go to glslang.
function(add_viewer_shader name source)
    add_custom_command(
        OUTPUT ${name}.h
        COMMAND ${WT_GLSLANG} --quiet --target-env vulkan1.1 ${ARGN} --vn ${name}
                -I${PROJECT_SOURCE_DIR}/shaders -I${PROJECT_SOURCE_DIR}/src
                --depfile ${name}.d -o ${name}.h ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${source}
        DEPENDS shaders/${source}
        DEPFILE ${name}.d
        COMMENT "Compiling shader ${name}"
        VERBATIM)
    target_sources(viewer_objects PRIVATE ${name}.h)
endfunction()
add_viewer_shader(canvas_vert canvas.vert)
add_viewer_shader(canvas_frag canvas.frag)
add_viewer_shader(gui_scrgb gui.frag -DENCODING=ENCODING_SCRGB)
add_viewer_shader(gui_pq gui.frag -DENCODING=ENCODING_PQ)

set(font_folders fonts share/fonts/truetype/ubuntu share/fonts/truetype/dejavu share/fonts/TTF)
find_file(WT_FONT_FILE Ubuntu-R.ttf PATHS ${CMAKE_PREFIX_PATH} /usr PATH_SUFFIXES ${font_folders})
find_file(WT_SPARE_FONT_FILE DejaVuSans.ttf
    PATHS ${CMAKE_PREFIX_PATH} /usr PATH_SUFFIXES ${font_folders})
wt_bundle_file(fonts/Ubuntu-R.ttf ${WT_FONT_FILE})
wt_bundle_file(fonts/DejaVuSans.ttf ${WT_SPARE_FONT_FILE})

add_library(wavetrace-viewer MODULE)
target_link_libraries(wavetrace-viewer PRIVATE viewer_objects wavetrace)
target_link_options(wavetrace-viewer PRIVATE LINKER:--no-undefined)
add_dependencies(viewer_module wavetrace-viewer wavetrace_cli)
