# The files that the library finds in the folder `wavetrace` beside it (include/wavetrace/bundle.h).
# In the build folder they are links. Installing makes them copies.
set(WT_BUNDLE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/wavetrace)

# Offers `source`, the result of a search, as `name`.
function(wt_bundle_file name source)
    set(link ${WT_BUNDLE_DIRECTORY}/${name})
    if(source)
        cmake_path(GET link PARENT_PATH folder)
        file(MAKE_DIRECTORY ${folder})
        file(CREATE_LINK ${source} ${link} SYMBOLIC)
    else()
        file(REMOVE ${link})
    endif()
endfunction()

# Gives `target` one search path for building and installing: the further arguments, then the
# dependencies' folders, which bundling replaces. To change it itself CMake would pad it with
# empty entries, and those search the working directory.
function(wt_fix_search_path target)
    set(folders ${ARGN})
    if(WT_ENVIRONMENT)
        list(APPEND folders ${WT_ENVIRONMENT}/lib)
    endif()
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "${folders}"
        BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

# Installs the MODULES that were built into DESTINATION, the library's folder. What they and the
# BINARIES, which are installed already, need of the environment goes into DESTINATION/wavetrace,
# less the bundled files named WITHOUT. All paths are under the prefix.
function(wt_install_runtime)
    cmake_parse_arguments(PARSE_ARGV 0 arg "" "COMPONENT;DESTINATION;LICENCES"
                          "MODULES;BINARIES;WITHOUT")
    set(where DESTINATION ${arg_DESTINATION} COMPONENT ${arg_COMPONENT})
    wt_fix_search_path(wavetrace $ORIGIN)
    foreach(module ${arg_MODULES})
        if(TARGET wavetrace-${module})
            wt_fix_search_path(wavetrace-${module} $ORIGIN)
            install(TARGETS wavetrace-${module} LIBRARY ${where})
            list(APPEND arg_BINARIES ${arg_DESTINATION}/libwavetrace-${module}.so)
        endif()
    endforeach()
    if(TARGET wavetrace-usd)
        install(FILES ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libwavetrace-usd.json ${where})
    endif()
    if(NOT WT_ENVIRONMENT)
        install(DIRECTORY ${WT_BUNDLE_DIRECTORY} ${where} OPTIONAL)
        return()
    endif()

    set(command ${WT_ENVIRONMENT}/bin/python3 -I ${PROJECT_SOURCE_DIR}/tools/bundle.py
        --environment ${WT_ENVIRONMENT} --links ${WT_BUNDLE_DIRECTORY} --without ${arg_WITHOUT}
        --folder ${arg_DESTINATION}/wavetrace --licences ${arg_LICENCES} --binaries ${arg_BINARIES})
    list(JOIN command "]] [[" command)
    install(CODE "
        execute_process(COMMAND [[${command}]] --prefix \"\${CMAKE_INSTALL_PREFIX}\"
                        OUTPUT_VARIABLE bundled COMMAND_ERROR_IS_FATAL ANY)
        list(APPEND CMAKE_INSTALL_MANIFEST_FILES \${bundled})"
        COMPONENT ${arg_COMPONENT})
endfunction()
