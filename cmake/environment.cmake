# Supplies the dependencies where they are not installed, as under pip and FetchContent.
set(WT_CREATE_ENVIRONMENT AUTO CACHE STRING
    "Install environment.yml into the build folder: ON, OFF, or AUTO if something is missing")

function(wt_list_missing result)
    set(missing "")
    foreach(names glslang|glslangValidator spirv-opt pkgconf|pkg-config)
        string(REPLACE "|" ";" names ${names})
        unset(found)
        find_program(found NAMES ${names} NO_CACHE)
        list(GET names 0 name)
        if(NOT found)
            list(APPEND missing ${name})
        endif()
    endforeach()
    foreach(header vulkan/vulkan.h vk_mem_alloc.h meshoptimizer.h OpenEXR/openexr.h jansson.h png.h
            jpeglib.h webp/decode.h zlib.h popt.h)
        unset(found)
        find_path(found ${header} PATH_SUFFIXES vma NO_CACHE)
        if(NOT found)
            list(APPEND missing ${header})
        endif()
    endforeach()
    list(JOIN missing ", " missing)
    set(${result} "${missing}" PARENT_SCOPE)
endfunction()

wt_list_missing(wt_missing)
set(wt_script ${CMAKE_CURRENT_LIST_DIR}/environment.sh)
execute_process(COMMAND sh ${wt_script} OUTPUT_VARIABLE wt_conda)
if(NOT WT_CREATE_ENVIRONMENT STREQUAL "AUTO")
    set(wt_create ${WT_CREATE_ENVIRONMENT})
elseif(wt_missing AND wt_conda)
    set(wt_create ON)
else()
    set(wt_create OFF)
endif()

if(wt_create)
    set(wt_list ${PROJECT_SOURCE_DIR}/environment.yml)
    execute_process(COMMAND sh ${wt_script} ${wt_list} ${PROJECT_BINARY_DIR}/env
                    COMMAND_ERROR_IS_FATAL ANY)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${wt_list})
    list(PREPEND CMAKE_PREFIX_PATH ${PROJECT_BINARY_DIR}/env)
elseif(wt_missing)
    message(FATAL_ERROR "wavetrace needs these, which were not found: ${wt_missing}. Install "
        "micromamba, mamba or conda, so that the build can fetch them, or install what "
        "${PROJECT_SOURCE_DIR}/environment.yml lists and name its folder in CMAKE_PREFIX_PATH.")
endif()

# WT_ENVIRONMENT is the conda environment that holds the dependencies; empty for system packages.
find_path(WT_OPENEXR_INCLUDE_DIRECTORY OpenEXR/openexr.h REQUIRED)
cmake_path(GET WT_OPENEXR_INCLUDE_DIRECTORY PARENT_PATH WT_ENVIRONMENT)
if(IS_DIRECTORY ${WT_ENVIRONMENT}/conda-meta)
    list(APPEND CMAKE_PREFIX_PATH ${WT_ENVIRONMENT}) # it may have been found only as CMake's own
    # Only with this does pkgconf cope with a space in the path.
    set(PKG_CONFIG_ARGN --define-prefix)
    # That pkgconf takes this for the system's folder, and leaves it out unless CMake is recent.
    include_directories(SYSTEM ${WT_ENVIRONMENT}/include)
else()
    set(WT_ENVIRONMENT "")
endif()
