# The optional module that shortens shaders for a CPU driver, which then compiles them sooner.
find_path(WT_SPIRV_TOOLS_INCLUDE_DIRECTORY spirv-tools/libspirv.h)
find_library(WT_SPIRV_TOOLS_LIBRARY libSPIRV-Tools.so)
find_library(WT_SPIRV_OPTIMIZER_LIBRARY libSPIRV-Tools-opt.so)
if(WT_SPIRV_TOOLS_INCLUDE_DIRECTORY AND WT_SPIRV_TOOLS_LIBRARY AND WT_SPIRV_OPTIMIZER_LIBRARY)
    add_library(wavetrace-spirv MODULE src/modules/spirv/prune.c)
    target_include_directories(wavetrace-spirv PRIVATE include src)
    target_include_directories(wavetrace-spirv SYSTEM PRIVATE ${WT_SPIRV_TOOLS_INCLUDE_DIRECTORY})
    target_link_libraries(wavetrace-spirv PRIVATE
        ${WT_SPIRV_OPTIMIZER_LIBRARY} ${WT_SPIRV_TOOLS_LIBRARY})
    add_dependencies(wavetrace_objects wavetrace-spirv)
endif()
