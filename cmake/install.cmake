# What `cmake --install` gives, and the archive of that. Every path in it is relative.
set(CMAKE_INSTALL_LIBDIR lib CACHE PATH "Libraries, under the prefix")
include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(modules draco spirv oidn usd mpi viewer)
install(TARGETS wavetrace EXPORT wavetrace INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS wavetrace_cli)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR}
           OUTPUT_VARIABLE to_libraries)
wt_fix_search_path(wavetrace_cli $ORIGIN/../lib $ORIGIN/${to_libraries})
wt_install_runtime(COMPONENT Unspecified DESTINATION ${CMAKE_INSTALL_LIBDIR} MODULES ${modules}
    LICENCES ${CMAKE_INSTALL_DOCDIR}/licenses
    BINARIES ${CMAKE_INSTALL_BINDIR}/wavetrace
             ${CMAKE_INSTALL_LIBDIR}/$<TARGET_FILE_NAME:wavetrace>)

install(DIRECTORY include/wavetrace TYPE INCLUDE)
install(FILES LICENSE README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
install(DIRECTORY examples TYPE DOC FILES_MATCHING PATTERN *.c PATTERN *.h PATTERN *.py)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/wavetrace)
install(EXPORT wavetrace NAMESPACE wavetrace:: FILE wavetrace-config.cmake
        DESTINATION ${package_folder})
write_basic_package_version_file(wavetrace-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/wavetrace-config-version.cmake DESTINATION ${package_folder})

set(pc_folder ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${pc_folder}
           OUTPUT_VARIABLE to_headers)
file(CONFIGURE OUTPUT wavetrace.pc @ONLY CONTENT [[
libdir=${pcfiledir}/..
includedir=${pcfiledir}/@to_headers@

Name: wavetrace
Description: A Vulkan path tracer
Version: @PROJECT_VERSION@
Cflags: -I${includedir}
Libs: -L${libdir} -Wl,-rpath,${libdir} -lwavetrace
]])
install(FILES ${PROJECT_BINARY_DIR}/wavetrace.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# Installs what the program prints for the further arguments, as `folder`/`name`.
function(install_printed folder name)
    set(file ${PROJECT_BINARY_DIR}/printed/${name})
    list(JOIN ARGN " " arguments)
    install(CODE "
        file(MAKE_DIRECTORY [[${PROJECT_BINARY_DIR}/printed]])
        execute_process(COMMAND [[$<TARGET_FILE:wavetrace_cli>]] ${arguments}
                        OUTPUT_FILE [[${file}]] COMMAND_ERROR_IS_FATAL ANY)")
    install(FILES ${file} DESTINATION ${folder})
endfunction()
install_printed(${CMAKE_INSTALL_MANDIR}/man1 wavetrace.1 --manual)
install_printed(${CMAKE_INSTALL_DATADIR}/bash-completion/completions wavetrace --completion bash)
install_printed(${CMAKE_INSTALL_DATADIR}/zsh/site-functions _wavetrace --completion zsh)
install_printed(${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d wavetrace.fish --completion fish)

add_custom_target(archive
    COMMAND sh ${CMAKE_CURRENT_LIST_DIR}/archive.sh ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR}
            wavetrace-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}
    USES_TERMINAL VERBATIM)
list(TRANSFORM modules APPEND _module)
list(REMOVE_ITEM modules draco_module spirv_module) # the library depends on them
add_dependencies(archive wavetrace_cli ${modules})
