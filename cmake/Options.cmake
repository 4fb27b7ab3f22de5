# Compiler options. Both GPU sides get the same floating-point rules from here.
include(CheckCXXSourceRuns)

set(parity_warnings -Wall -Wextra -Wshadow)
if(PARITY_WERROR)
  list(APPEND parity_warnings -Werror)
endif()
if(PARITY_FAST_MATH)
  set(parity_device_math --use_fast_math)
  set(parity_kernel_contraction -ffp-contract=fast)
else()
  set(parity_device_math --fmad=false)
  set(parity_kernel_contraction -ffp-contract=off)
endif()
if(PARITY_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

if(PARITY_BUILD_SCENARIOS AND NOT CMAKE_CROSSCOMPILING)
  # Without the instruction each explicit fma is a library call: the same bits, but far slower.
  check_cxx_source_runs("int main() { return !__builtin_cpu_supports(\"fma\"); }" PARITY_HOST_FMA)
endif()

function(parity_target_options target)
  target_compile_features(${target} PUBLIC cxx_std_17)
  target_compile_definitions(${target} PRIVATE FMT_HEADER_ONLY)
  target_include_directories(${target} SYSTEM PRIVATE ${parity_includes})
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:${parity_warnings};-ffp-contract=off>"
    "$<$<COMPILE_LANGUAGE:CUDA>:${parity_device_math};-Xcompiler=-Wall,-Wextra,-ffp-contract=off>"
    "$<$<AND:$<COMPILE_LANGUAGE:CUDA>,$<BOOL:${PARITY_WERROR}>>:--Werror=all-warnings>")
  set_target_properties(${target} PROPERTIES CUDA_STANDARD 17 CUDA_RUNTIME_LIBRARY None)
endfunction()

# For the only targets that see Kokkos, and so the only C++ that goes through nvcc.
function(parity_kokkos_options target)
  parity_target_options(${target})
  target_link_libraries(${target} PRIVATE Kokkos::kokkos)
  set(options ${parity_kernel_contraction})
  if(PARITY_HOST_FMA)
    list(APPEND options -mfma)
  endif()
  if(parity_kokkos_compiler STREQUAL "nvcc_wrapper")
    list(APPEND options ${parity_device_math})
  elseif(parity_kokkos_compiler STREQUAL "clang" AND PARITY_FAST_MATH)
    # Clang's -ffp-contract covers the device too, so exact builds need nothing more.
    list(APPEND options "SHELL:-Xarch_device -ffast-math")
  elseif(parity_kokkos_compiler STREQUAL "cuda_language")
    list(TRANSFORM options PREPEND -Xcompiler=)
    get_target_property(sources ${target} SOURCES)
    set_source_files_properties(${sources} PROPERTIES LANGUAGE CUDA)
    if(Kokkos_CXX_STANDARD GREATER 17)
      set_target_properties(${target} PROPERTIES CUDA_STANDARD ${Kokkos_CXX_STANDARD})
    endif()
  endif()
  target_compile_options(${target} PRIVATE ${options})
endfunction()

# Makes one translation unit of each folder's C++. Most of the build's time goes on the same standard
# and GoogleTest templates, which are then made once a folder. Kernels are left out of this.
function(parity_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${PARITY_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cpp$")
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME name)
    set_source_files_properties("${source}" PROPERTIES UNITY_GROUP "${name}")
  endforeach()
endfunction()
