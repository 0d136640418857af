# Finds the Vulkan parts beyond the loader: the allocator, and the bundled CPU driver and layers.
find_path(WT_VMA_INCLUDE_DIRECTORY vk_mem_alloc.h PATH_SUFFIXES vma REQUIRED)
target_include_directories(wavetrace_objects SYSTEM PUBLIC ${WT_VMA_INCLUDE_DIRECTORY})

# Only in the prefix: the loader finds the system's own by itself.
find_library(WT_LAVAPIPE_LIBRARY vulkan_lvp NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
find_path(WT_LAYER_DIRECTORY VkLayer_khronos_validation.json
    PATH_SUFFIXES share/vulkan/explicit_layer.d NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
foreach(name WT_LAVAPIPE_LIBRARY WT_LAYER_DIRECTORY)
    set(path "")
    if(${name})
        set(path ${${name}})
    endif()
    set_property(SOURCE src/gpu/instance.c APPEND PROPERTY COMPILE_DEFINITIONS ${name}="${path}")
endforeach()
