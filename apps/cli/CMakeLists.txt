# The command-line program. It sees only the public headers.
pkg_check_modules(cli REQUIRED IMPORTED_TARGET jansson popt)
file(GLOB cli_sources CONFIGURE_DEPENDS *.c)
add_executable(wavetrace_cli ${cli_sources})
target_link_libraries(wavetrace_cli PRIVATE wavetrace PkgConfig::cli Threads::Threads m ${CMAKE_DL_LIBS})
set_target_properties(wavetrace_cli PROPERTIES OUTPUT_NAME wavetrace)
