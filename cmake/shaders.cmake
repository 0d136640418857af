# Compiles GLSL kernels to SPIR-V and embeds them, with static asserts on their structs' layouts.
find_program(WT_GLSLANG NAMES glslang glslangValidator REQUIRED)
find_program(WT_SPIRV_OPT spirv-opt REQUIRED)
# Drivers optimise for themselves, after specialisation. Dropping unused constants lets scenes that
# differ only in those share a kernel.
set(WT_PLAIN_PASSES --strip-debug --eliminate-dead-const)
# For the kernels that take most of a cold start, the build does the part of a driver's work that is
# the same for every scene: it inlines the small functions and turns variables into values. The
# marks against inlining are removed again, and must never reach a driver.
# Never add --private-to-local: a global that one function keeps between calls would lose its value.
set(WT_COSTLY_SHADERS "^(shade|(advance|megakernel)[.](compute16|query))$")
set(WT_FULL_PASSES --strip-debug --merge-return --inline-entry-points-exhaustive
    --eliminate-dead-functions --scalar-replacement=100
    --convert-local-access-chains --eliminate-local-single-store --ssa-rewrite
    --simplify-instructions --eliminate-dead-code-aggressive --merge-blocks --remove-dont-inline
    --eliminate-dead-const --compact-ids)

foreach(tool embed_shader mark_shader)
    add_executable(${tool} tools/${tool}.c)
    set_target_properties(${tool} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)
endforeach()

# Embeds `source` as shader `name`; further arguments go to glslang. Called only by wt_add_shaders,
# whose `target`, `table` and `output` it reads, and to whose `symbols` it adds.
function(wt_add_shader source name)
    string(MAKE_C_IDENTIFIER ${table}_${name} symbol)
    if(symbol IN_LIST symbols)
        message(FATAL_ERROR "${source}: another shader is already named ${name}")
    endif()
    set(symbols ${symbols} ${symbol} PARENT_SCOPE)
    set(stem ${output}/${name})
    set(passes ${WT_PLAIN_PASSES} ${stem}.spv)
    set(marking "")
    if(name MATCHES "${WT_COSTLY_SHADERS}")
        set(marking COMMAND mark_shader ${stem}.spv ${stem}.marked.spv)
        set(passes ${WT_FULL_PASSES} ${stem}.marked.spv)
    endif()
    add_custom_command(
        OUTPUT ${stem}.spv
        COMMAND ${WT_GLSLANG} --quiet --target-env vulkan1.3 ${ARGN}
                -I${PROJECT_SOURCE_DIR}/shaders -I${PROJECT_SOURCE_DIR}/src
                --depfile ${stem}.d -o ${stem}.spv ${source}
        DEPENDS ${source}
        DEPFILE ${stem}.d
        COMMENT "Compiling shader ${name}"
        VERBATIM)
    add_custom_command(
        OUTPUT ${stem}.c
        BYPRODUCTS ${stem}.shipped.spv
        ${marking}
        COMMAND ${WT_SPIRV_OPT} --target-env=vulkan1.3 --scalar-block-layout ${passes}
                -o ${stem}.shipped.spv
        COMMAND embed_shader ${stem}.spv ${stem}.shipped.spv ${name} ${symbol} ${stem}.c
        DEPENDS ${stem}.spv embed_shader mark_shader
        COMMENT "Embedding shader ${name}"
        VERBATIM)
    target_sources(${target} PRIVATE ${stem}.c)
endfunction()

# Adds the shaders of `directory` to `target`, listed in the null-terminated C array `table`:
#   NAME.comp                          "NAME"
#   trace/NAME.comp                    "NAME.compute16", "NAME.compute", "NAME.query", "NAME.pipeline"
#   matrix/NAME.comp                   "NAME.cooperative", "NAME.plain"
#   hit/NAME.{rmiss,rchit,rahit,rint}  "NAME"
function(wt_add_shaders target table directory)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${table})
    set(symbols "")
    file(GLOB kernels CONFIGURE_DEPENDS ${directory}/matrix/*.comp
        ${directory}/*.comp ${directory}/trace/*.comp ${directory}/hit/*.rmiss
        ${directory}/hit/*.rchit ${directory}/hit/*.rahit ${directory}/hit/*.rint)
    foreach(source ${kernels})
        cmake_path(GET source STEM LAST_ONLY name)
        cmake_path(GET source PARENT_PATH folder)
        if(folder STREQUAL "${directory}/trace")
            wt_add_shader(${source} ${name}.compute16 -DWT_TRAVERSAL_COMPUTE -DWT_FLOAT16)
            wt_add_shader(${source} ${name}.compute -DWT_TRAVERSAL_COMPUTE)
            wt_add_shader(${source} ${name}.query -DWT_TRAVERSAL_QUERY)
            wt_add_shader(${source} ${name}.pipeline -DWT_TRAVERSAL_PIPELINE -S rgen)
        elseif(folder STREQUAL "${directory}/matrix")
            wt_add_shader(${source} ${name}.cooperative -DWT_COOPERATIVE -DWT_FLOAT16)
            wt_add_shader(${source} ${name}.plain)
        elseif(folder STREQUAL "${directory}/hit")
            wt_add_shader(${source} ${name} -DWT_TRAVERSAL_PIPELINE)
        else()
            wt_add_shader(${source} ${name})
        endif()
    endforeach()

    file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}/src
        ${PROJECT_SOURCE_DIR}/src/interop/*.h)
    list(TRANSFORM headers REPLACE ".+" "#include \"\\0\"\n")
    string(JOIN "" includes ${headers})
    file(CONFIGURE OUTPUT ${output}/interop_headers.h CONTENT "@includes@")

    set(declarations "")
    set(entries "")
    foreach(symbol ${symbols})
        string(APPEND declarations "extern const wt_shader ${symbol};\n")
        string(APPEND entries "&${symbol}, ")
    endforeach()
    file(CONFIGURE OUTPUT ${output}.c CONTENT
        "#include \"gpu/kernel.h\"\n@declarations@const wt_shader *const @table@[] = {@entries@0};\n")
    target_sources(${target} PRIVATE ${output}.c)
endfunction()
