# The albedo tables, which a small program integrates from the shaders' own formulas.
add_executable(albedo_tables tools/albedo_tables.c)
target_include_directories(albedo_tables PRIVATE src shaders)
target_compile_options(albedo_tables PRIVATE -O2)
target_link_libraries(albedo_tables PRIVATE m)
set_target_properties(albedo_tables PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tools)

set(albedo_source ${PROJECT_BINARY_DIR}/albedo_tables.c)
add_custom_command(OUTPUT ${albedo_source} COMMAND albedo_tables ${albedo_source}
                   DEPENDS albedo_tables COMMENT "Integrating the albedo tables" VERBATIM)
target_sources(wavetrace_objects PRIVATE ${albedo_source})
