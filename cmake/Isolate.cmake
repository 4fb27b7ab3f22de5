# For putting application code, unedited, into one program with the harness.

# parity_share_kokkos(<program>)
# Calls to Kokkos::initialize and Kokkos::finalize do nothing while a contestant is in use.
function(parity_share_kokkos target)
  foreach(symbol _ZN6Kokkos10initializeERiPPc _ZN6Kokkos10initializeERKNS_22InitializationSettingsE
                 _ZN6Kokkos10initializeENS_13InitArgumentsE _ZN6Kokkos8finalizeEv)
    target_link_options(${target} PRIVATE "LINKER:--wrap=${symbol}" "LINKER:--undefined=__wrap_${symbol}")
  endforeach()
endfunction()

# parity_link_isolated(<program> <object library> <function>...)
# Links an OBJECT library of which only the named functions can be seen. Two ports can then define
# the same names, inline ones too, and each keeps its own.
function(parity_link_isolated target objects)
  set(joined "${CMAKE_CURRENT_BINARY_DIR}/${objects}_isolated.o")
  set(keep "")
  foreach(function IN LISTS ARGN)
    string(REGEX REPLACE ".*::" "" function "${function}")
    string(LENGTH "${function}" length)
    # As C names it, and as C++ does outside a namespace and inside one.
    list(APPEND keep -G "${function}" -G "_Z${length}${function}*" -G "_ZN*${length}${function}E*")
  endforeach()
  # GCC's unique symbols cannot be made local.
  target_compile_options(${objects} PRIVATE "$<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>"
    "$<$<AND:$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>,$<CXX_COMPILER_ID:GNU>>:-Xcompiler=-fno-gnu-unique>")
  add_custom_command(OUTPUT "${joined}" DEPENDS ${objects} "$<TARGET_OBJECTS:${objects}>"
    COMMAND "${CMAKE_LINKER}" -r --force-group-allocation -o "${joined}" "$<TARGET_OBJECTS:${objects}>"
    COMMAND "${CMAKE_OBJCOPY}" --wildcard ${keep} "${joined}"
    COMMAND_EXPAND_LISTS VERBATIM)
  target_sources(${target} PRIVATE "${joined}")
  target_link_libraries(${target} PRIVATE "$<TARGET_PROPERTY:${objects},LINK_LIBRARIES>")
endfunction()
