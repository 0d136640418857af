# Each fuzz_*.c is one libFuzzer program. cmake/sanitize.cmake instruments what they link.
if(NOT WT_FUZZ)
    # Ordinary builds only compile them, so that they keep up with the code and the linters see them.
    file(GLOB all CONFIGURE_DEPENDS *.c)
    add_library(fuzz_objects OBJECT ${all})
    target_link_libraries(fuzz_objects PRIVATE wavetrace_objects)
    return()
endif()

# Instrumented code takes minutes to fill the usual allowance.
target_compile_definitions(wavetrace_objects PRIVATE WT_EXPANSION_ALLOWANCE=0x800000ULL)
add_library(fuzz_support STATIC mutation.c support.c)
target_link_libraries(fuzz_support PUBLIC wavetrace_objects)
target_link_options(fuzz_support PUBLIC -fsanitize=fuzzer)

file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzzers})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fuzz_support)
endforeach()
