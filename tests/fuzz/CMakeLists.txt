# Each fuzz_*.c is one libFuzzer program. They link an instrumented copy of the loading code, so
# nothing else has to be built.
if(NOT WT_FUZZ)
    # Ordinary builds only compile them, so that they keep up with the code and the linters see them.
    file(GLOB all CONFIGURE_DEPENDS *.c)
    add_library(fuzz_objects OBJECT ${all})
    target_link_libraries(fuzz_objects PRIVATE wavetrace_objects)
    return()
endif()
if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
    message(FATAL_ERROR "WT_FUZZ needs Clang")
endif()
set(sanitizers -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)

list(FILTER sources INCLUDE REGEX "/src/(base|scene|io)/")
add_library(fuzz_support STATIC ${sources} support.c)
target_include_directories(fuzz_support PUBLIC . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(fuzz_support PRIVATE $<TARGET_PROPERTY:wavetrace_objects,COMPILE_DEFINITIONS>)
# Instrumented code takes minutes to fill the usual allowance.
target_compile_definitions(fuzz_support PRIVATE WT_EXPANSION_ALLOWANCE=0x800000ULL)
target_compile_options(fuzz_support PUBLIC -g -O1 ${sanitizers})
target_link_options(fuzz_support PUBLIC ${sanitizers} -fsanitize=fuzzer)
target_link_libraries(fuzz_support PUBLIC
    Threads::Threads meshoptimizer::meshoptimizer OpenEXR::OpenEXRCore PkgConfig::core m ${CMAKE_DL_LIBS})

file(GLOB fuzzers CONFIGURE_DEPENDS fuzz_*.c)
foreach(source ${fuzzers})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE fuzz_support)
endforeach()
