# The library that is loaded into a user's program. It links to neither CUDA nor Kokkos.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(parity_trace MODULE ${sources})
parity_target_options(parity_trace)
target_include_directories(parity_trace PRIVATE "${PROJECT_SOURCE_DIR}/common" "${PROJECT_BINARY_DIR}/common")
target_link_libraries(parity_trace PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
# The program may have an older C++ library and no sanitizer, and may unload its Kokkos Tool.
# Symbols are bound at once, since a signal handler could not do that on a guarded heap.
target_compile_options(parity_trace PRIVATE -fno-sanitize=all)
target_link_options(parity_trace PRIVATE -fno-sanitize=all -static-libstdc++ -static-libgcc
  LINKER:-z,nodelete,-z,now "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
set_target_properties(parity_trace PROPERTIES
  UNITY_BUILD ${PARITY_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 0
  LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>") # the same folder for every configuration

# GCC has libbacktrace among its own files, where other compilers do not look for headers.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-libgcc-file-name OUTPUT_VARIABLE libgcc ERROR_QUIET)
cmake_path(GET libgcc PARENT_PATH compiler_files)
find_library(PARITY_BACKTRACE_LIBRARY libbacktrace.a HINTS "${compiler_files}")
find_file(PARITY_BACKTRACE_HEADER backtrace.h HINTS "${compiler_files}/include")
if(PARITY_BACKTRACE_LIBRARY AND PARITY_BACKTRACE_HEADER)
  target_link_libraries(parity_trace PRIVATE "${PARITY_BACKTRACE_LIBRARY}")
  configure_file("${PARITY_BACKTRACE_HEADER}" backtrace/backtrace.h COPYONLY)
  target_include_directories(parity_trace SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/backtrace")
  target_compile_definitions(parity_trace PRIVATE PARITY_HAS_BACKTRACE)
else()
  message(STATUS "No libbacktrace: reports will not say where arrays are allocated or kernels launched")
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set_source_files_properties(sweep_avx2.cpp PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mfma;-ffp-contract=fast;-O2" SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(parity_trace_nvcc)
  # Code for every GPU that this nvcc knows, since the traced programs are built elsewhere.
  set(code "${CMAKE_CURRENT_BINARY_DIR}/fingerprint.fatbin")
  add_custom_command(OUTPUT "${code}"
    COMMAND "${parity_trace_nvcc}" -std=c++17 -fatbin -arch=all-major
            -Wno-deprecated-gpu-targets "$<$<BOOL:${CMAKE_CUDA_HOST_COMPILER}>:-ccbin=${CMAKE_CUDA_HOST_COMPILER}>"
            "-I${PROJECT_SOURCE_DIR}/common" "${CMAKE_CURRENT_SOURCE_DIR}/cuda/fingerprint.cu" -o "${code}"
    DEPENDS cuda/fingerprint.cu cuda/batch.hpp ../fingerprint.hpp
    COMMAND_EXPAND_LISTS VERBATIM)
  file(GLOB sources CONFIGURE_DEPENDS cuda/*.cpp)
  target_sources(parity_trace PRIVATE ${sources} "${code}")
  set_source_files_properties(cuda/scanner.cpp PROPERTIES
    OBJECT_DEPENDS "${code}" COMPILE_OPTIONS "-Wa,-I${CMAKE_CURRENT_BINARY_DIR}")
  target_include_directories(parity_trace SYSTEM PRIVATE ${parity_cupti_includes})
endif()
