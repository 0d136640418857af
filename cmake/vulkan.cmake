# Finds the Vulkan parts beyond the loader: the allocator, and the bundled CPU driver and layers.
find_path(WT_VMA_INCLUDE_DIRECTORY vk_mem_alloc.h PATH_SUFFIXES vma REQUIRED)
target_include_directories(wavetrace_objects SYSTEM PUBLIC ${WT_VMA_INCLUDE_DIRECTORY})

# Only in the prefix: the loader finds the system's own by itself.
find_library(WT_LAVAPIPE_LIBRARY vulkan_lvp NO_CMAKE_SYSTEM_PATH NO_SYSTEM_ENVIRONMENT_PATH)
find_file(WT_LAVAPIPE_MANIFEST lvp_icd.${CMAKE_SYSTEM_PROCESSOR}.json
    PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES share/vulkan/icd.d NO_DEFAULT_PATH)
find_file(WT_LAYER_MANIFEST VkLayer_khronos_validation.json
    PATHS ${CMAKE_PREFIX_PATH} PATH_SUFFIXES share/vulkan/explicit_layer.d NO_DEFAULT_PATH)
wt_bundle_file(libvulkan_lvp.so ${WT_LAVAPIPE_LIBRARY})
wt_bundle_file(lvp_icd.json ${WT_LAVAPIPE_MANIFEST})
wt_bundle_file(layers/VkLayer_khronos_validation.json ${WT_LAYER_MANIFEST})

# Puts a test's processes under the validation layer, for those that do not ask for it themselves.
# A message raises SIGTRAP. It is also looked for, in case nobody heeds that process's end.
function(wt_validate_test name)
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT
        VK_ADD_LAYER_PATH=${WT_BUNDLE_DIRECTORY}/layers VK_LOADER_LAYERS_ENABLE=*validation
        VK_LAYER_VALIDATE_SYNC=1 VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC=1
        VK_LAYER_REPORT_FLAGS=error,warn
        VK_LAYER_DEBUG_ACTION=VK_DBG_LAYER_ACTION_LOG_MSG,VK_DBG_LAYER_ACTION_BREAK)
    set_property(TEST ${name} PROPERTY FAIL_REGULAR_EXPRESSION "Validation (Error|Warning)")
endfunction()
