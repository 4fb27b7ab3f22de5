# Every folder but the harness: one per scenario, and what they share.
file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
add_library(parity_scenarios STATIC ${sources})
parity_target_options(parity_scenarios)
parity_compile_by_folder(parity_scenarios)
target_include_directories(parity_scenarios PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}")
target_link_libraries(parity_scenarios PUBLIC parity::harness
                      PRIVATE OpenMP::OpenMP_CXX "${PARITY_libcsv_LIBRARY}")
