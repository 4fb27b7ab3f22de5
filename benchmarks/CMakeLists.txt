add_executable(gate_power gate_power.cu)
parity_target_options(gate_power)
target_link_libraries(gate_power PRIVATE parity_catalogue)
set_target_properties(gate_power PROPERTIES LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
