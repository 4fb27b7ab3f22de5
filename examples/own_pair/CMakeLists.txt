cmake_minimum_required(VERSION 3.21)
project(own_pair LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF) # as Kokkos requires

find_package(Kokkos REQUIRED)
if("CUDA" IN_LIST Kokkos_DEVICES)
  enable_language(CUDA)
endif()

# Either an installed Parity, or -DPARITY_GIT_URL=... to fetch and build only its libraries.
if(PARITY_GIT_URL)
  include(FetchContent)
  set(PARITY_GIT_TAG main CACHE STRING "")
  FetchContent_Declare(parity GIT_REPOSITORY "${PARITY_GIT_URL}" GIT_TAG "${PARITY_GIT_TAG}")
  FetchContent_MakeAvailable(parity)
else()
  find_package(parity REQUIRED)
endif()

# Identical bits need contraction off on both sides.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-ffp-contract=off> $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
function(compile_with_kokkos)
  if(Kokkos_COMPILE_LANGUAGE STREQUAL "CUDA")
    set_source_files_properties(${ARGN} PROPERTIES LANGUAGE CUDA)
  elseif(Kokkos_CXX_COMPILER_ID STREQUAL "NVIDIA")
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS --fmad=false)
  endif()
endfunction()

add_library(pair STATIC pair.cpp cool_kokkos.cpp)
target_link_libraries(pair PUBLIC parity::harness PRIVATE Kokkos::kokkos)
compile_with_kokkos(pair.cpp cool_kokkos.cpp)
if(CMAKE_CUDA_COMPILER)
  target_sources(pair PRIVATE cool_cuda.cu)
endif()

add_executable(own_pair main.cpp)
target_link_libraries(own_pair PRIVATE pair)

add_subdirectory(chain)

find_package(GTest)
if(GTest_FOUND)
  enable_testing()
  add_executable(own_pair_test pair_test.cpp)
  target_link_libraries(own_pair_test PRIVATE pair GTest::gtest_main)
  add_test(NAME own_pair_test COMMAND own_pair_test)
endif()
