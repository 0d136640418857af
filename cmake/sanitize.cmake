# Builds everything that follows under a sanitizer. tests/sanitize/run gives it its settings.
set(WT_SANITIZE "" CACHE STRING "asan (with UBSan) or tsan")
set(wt_sanitizer_compiler GNU) # which links the runtime to shared libraries too
if(WT_SANITIZE STREQUAL "asan" OR WT_FUZZ)
    set(wt_sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
elseif(WT_SANITIZE STREQUAL "tsan")
    set(wt_sanitizers -fsanitize=thread)
elseif(WT_SANITIZE)
    message(FATAL_ERROR "WT_SANITIZE is asan or tsan, not ${WT_SANITIZE}")
else()
    return()
endif()
if(WT_FUZZ)
    list(APPEND wt_sanitizers -fsanitize=fuzzer-no-link)
    set(wt_sanitizer_compiler Clang)
endif()
if(NOT CMAKE_C_COMPILER_ID STREQUAL wt_sanitizer_compiler)
    message(FATAL_ERROR "WT_SANITIZE needs GCC, and WT_FUZZ needs Clang")
endif()

# The programs that the build itself runs stay fast.
set(wanted $<NOT:$<IN_LIST:$<TARGET_PROPERTY:NAME>,albedo_tables$<SEMICOLON>embed_shader$<SEMICOLON>mark_shader>>)
add_compile_options("$<${wanted}:-O1;-g1;-fno-omit-frame-pointer;${wt_sanitizers}>")
add_link_options("$<${wanted}:${wt_sanitizers}>")
# The runtime wraps dlopen and hides its caller's search path. An old-style one serves all callers.
add_link_options(LINKER:--disable-new-dtags)

# What a program that is not ours must preload. ASan looks for C++'s runtime as it starts.
execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=lib${WT_SANITIZE}.so
                OUTPUT_VARIABLE WT_SANITIZER_PRELOAD OUTPUT_STRIP_TRAILING_WHITESPACE)
find_library(WT_CXX_RUNTIME libstdc++.so.6 REQUIRED)
string(APPEND WT_SANITIZER_PRELOAD :${WT_CXX_RUNTIME})
