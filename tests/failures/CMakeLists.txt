# One program that fails each allocation and each Vulkan call in turn, so that kernels compile once.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(test_failures ${sources})
target_link_libraries(test_failures PRIVATE test_support)
target_link_options(test_failures PRIVATE LINKER:--wrap=main # see support/gpu.c, and rig.c
    LINKER:--wrap=wt_device_create,--wrap=wt_kernels_get,--wrap=vmaCreateBufferWithAlignment)
add_dependencies(test_failures usd_module oidn_module)
add_test(NAME test_failures COMMAND test_failures)
