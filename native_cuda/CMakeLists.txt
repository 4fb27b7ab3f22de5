file(GLOB sources CONFIGURE_DEPENDS */*.cu)
add_library(parity_native_cuda STATIC ${sources})
parity_target_options(parity_native_cuda)
target_link_libraries(parity_native_cuda PUBLIC parity_scenarios)
