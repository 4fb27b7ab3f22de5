file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp src/*.cu)
list(FILTER sources EXCLUDE REGEX "/src/trace/library/")
if(PARITY_CUDA)
  list(FILTER sources EXCLUDE REGEX "/(absent|profiler_none)\\.cpp$")
else()
  list(FILTER sources EXCLUDE REGEX "(\\.cu|_cupti\\.cpp)$")
endif()

# Parsing options and printing take no time to run, but long to optimise.
set(cold_sources ${sources})
list(FILTER cold_sources INCLUDE REGEX "/src/(cli|report)/")
list(REMOVE_ITEM sources ${cold_sources})
add_library(parity_harness_cold OBJECT ${cold_sources})
parity_target_options(parity_harness_cold)
parity_compile_by_folder(parity_harness_cold)
target_compile_options(parity_harness_cold PRIVATE -O0)
target_include_directories(parity_harness_cold PRIVATE include src)

add_library(parity_harness STATIC ${sources} $<TARGET_OBJECTS:parity_harness_cold>)
add_library(parity::harness ALIAS parity_harness)
set_target_properties(parity_harness PROPERTIES EXPORT_NAME harness)
parity_target_options(parity_harness)
parity_compile_by_folder(parity_harness)
target_include_directories(parity_harness
  PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
         "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>"
  PRIVATE src)
target_link_libraries(parity_harness PRIVATE Threads::Threads ${CMAKE_DL_LIBS} ${parity_unpacking_libraries})

if(PARITY_CUDA)
  target_link_libraries(parity_harness PRIVATE "$<LINK_ONLY:CUDA::cudart_static>")
  list(FILTER sources INCLUDE REGEX "_cupti\\.cpp$")
  set_source_files_properties(${sources} PROPERTIES
    COMPILE_OPTIONS "-isystem;$<JOIN:${CUDAToolkit_INCLUDE_DIRS};${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include,$<SEMICOLON>-isystem$<SEMICOLON>>")
  find_path(cupti_dir libcupti.so NO_CACHE
            HINTS "${CUDAToolkit_LIBRARY_DIR}" "${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/lib64")
endif()
file(RELATIVE_PATH library_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/parity")
configure_file(src/build_facts.hpp.in build_facts.hpp @ONLY)
set_property(SOURCE src/measure/describe.cpp src/trace/folder.cpp src/device/profiler_cupti.cpp
             PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")

if(PARITY_BUILD_SCENARIOS)
  add_subdirectory(src/trace/library)
endif()
