# A folder for each scenario, and input/ for the readers that they share.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(parity_scenarios STATIC ${sources})
parity_target_options(parity_scenarios)
parity_compile_by_folder(parity_scenarios)
target_include_directories(parity_scenarios PUBLIC "${PROJECT_SOURCE_DIR}/common" "${PROJECT_SOURCE_DIR}")
target_link_libraries(parity_scenarios PUBLIC parity::harness
                      PRIVATE OpenMP::OpenMP_CXX "${PARITY_libcsv_LIBRARY}")
