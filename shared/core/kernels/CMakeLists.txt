tfdml_stage(kernels tfdml_graph tfdml_runtime)

# The HLSL files travel inside the library, as raw string literals.
file(GLOB hlsl_files CONFIGURE_DEPENDS hlsl/*.hlsl hlsl/*.hlsli)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${hlsl_files})
set(entries "")
foreach(path IN LISTS hlsl_files)
  get_filename_component(name "${path}" NAME)
  file(READ "${path}" text)
  # MSVC takes at most 16 KB in one literal, so each paragraph gets its own.
  string(REPLACE "\n\n" "\n\n)hlsl\" R\"hlsl(" text "${text}")
  string(APPEND entries "{\"${name}\", R\"hlsl(${text})hlsl\"},\n")
endforeach()
file(CONFIGURE OUTPUT hlsl_files.inc CONTENT "@entries@" @ONLY)
target_include_directories(tfdml_kernels PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
