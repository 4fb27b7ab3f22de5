# The C++ and CUDA under the given folders that this build can compile, but for the tracing library.
function(parity_sources result)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  set(unwanted "_cupti")
  if(PARITY_CUDA)
    list(TRANSFORM ARGN APPEND /*.cu OUTPUT_VARIABLE cuda_patterns)
    list(APPEND patterns ${cuda_patterns})
    set(unwanted "/(absent|profiler_none)")
  endif()
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${patterns})
  list(FILTER sources EXCLUDE REGEX "^programs/trace/library/|${unwanted}\\.cpp$")
  set(${result} ${sources} PARENT_SCOPE)
endfunction()

function(parity_add_part target type)
  add_library(${target} ${type} ${ARGN})
  parity_target_options(${target})
  parity_compile_by_folder(${target})
  target_include_directories(${target} PRIVATE include "${CMAKE_CURRENT_SOURCE_DIR}")
endfunction()

# Parsing options, printing, starting programs and the rules of --explain take no time to run, but
# long to optimise.
set(cold "^(cli|report|explain/causes|programs/run)/|/(explain|environment|folder|terminal|watcher)\\.cpp$")
parity_sources(sources core explain programs report cli)
list(FILTER sources EXCLUDE REGEX "^cli/pairs/")
set(cold_sources ${sources})
list(FILTER cold_sources INCLUDE REGEX "${cold}")
list(FILTER sources EXCLUDE REGEX "${cold}")
parity_add_part(parity_hot OBJECT ${sources})
parity_add_part(parity_cold OBJECT ${cold_sources})
target_compile_options(parity_cold PRIVATE -O0)

if(PARITY_CUDA)
  set_source_files_properties(explain/profiler/profiler_cupti.cpp PROPERTIES
    COMPILE_OPTIONS "-isystem;$<JOIN:${parity_cupti_includes},$<SEMICOLON>-isystem$<SEMICOLON>>")
endif()
file(RELATIVE_PATH library_from_program "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}/parity")
configure_file(core/build_facts.hpp.in core/build_facts.hpp @ONLY)
set_property(SOURCE core/model/environment.cpp programs/trace/folder.cpp explain/profiler/profiler_cupti.cpp
             PROPERTY INCLUDE_DIRECTORIES "${CMAKE_CURRENT_BINARY_DIR}")

add_subdirectory(programs/trace/library)
set(parity_libraries Threads::Threads ${CMAKE_DL_LIBS} ${parity_unpacking_libraries})
if(PARITY_TOOL_ONLY)
  target_link_libraries(parity_hot INTERFACE ${parity_libraries})
  return()
endif()

parity_sources(sources cli/pairs)
parity_add_part(parity_pair_commands OBJECT ${sources})
target_compile_options(parity_pair_commands PRIVATE -O0)

parity_sources(sources pairs)
parity_add_part(parity_harness STATIC ${sources} $<TARGET_OBJECTS:parity_hot>
                $<TARGET_OBJECTS:parity_cold> $<TARGET_OBJECTS:parity_pair_commands>)
add_dependencies(parity_harness parity_trace)
add_library(parity::harness ALIAS parity_harness)
set_target_properties(parity_harness PROPERTIES EXPORT_NAME harness)
target_include_directories(parity_harness INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(parity_harness PRIVATE ${parity_libraries})
# Another project's programs can lie anywhere, so their run path says where the tracing library is.
if(PROJECT_IS_TOP_LEVEL)
  set(trace_folder "$<INSTALL_PREFIX>")
  cmake_path(APPEND trace_folder "${CMAKE_INSTALL_LIBDIR}" parity)
  target_link_options(parity_harness INTERFACE "$<INSTALL_INTERFACE:LINKER:-rpath=${trace_folder}>")
else()
  target_link_options(parity_harness INTERFACE "LINKER:-rpath=${PROJECT_BINARY_DIR}")
endif()
if(PARITY_CUDA)
  target_link_libraries(parity_harness PRIVATE "$<LINK_ONLY:CUDA::cudart_static>")
endif()
