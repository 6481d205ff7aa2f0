# Finds the third-party inputs of the build, and installs those that the wheel carries.

function(tfdml_require_header header)
  string(MAKE_C_IDENTIFIER "TFDML_FOLDER_OF_${header}" folder)
  find_path(${folder} ${header})
  if(NOT ${folder})
    message(FATAL_ERROR "The header ${header} is missing. On Debian and Ubuntu, run:\n"
      "  sudo apt-get install directx-headers-dev libvulkan-dev libprotozero-dev libxxhash-dev"
      " doctest-dev")
  endif()
endfunction()

function(tfdml_fetch folder)
  execute_process(
    COMMAND "${Python_EXECUTABLE}" -B "${PROJECT_SOURCE_DIR}/wheels/fetch.py" ${ARGN}
    OUTPUT_VARIABLE output OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(TO_CMAKE_PATH "${output}" output)
  set(${folder} "${output}" PARENT_SCOPE)
endfunction()

foreach(header directx/d3d12.h vulkan/vulkan.h protozero/pbf_reader.hpp xxhash.h)
  tfdml_require_header(${header})
endforeach()
if(TFDML_BUILD_TESTS)
  tfdml_require_header(doctest/doctest.h)
endif()

set(TFDML_DXC_PREFIX "$ENV{TFDML_DXC_PREFIX}" CACHE PATH "An unpacked DXC release to build with")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS wheels/pins.py wheels/fetch.py)

tfdml_fetch(TFDML_TENSORFLOW_INCLUDE tensorflow-headers)
find_path(TFDML_DIRECTML_INCLUDE DirectML.h PATH_SUFFIXES directx)
if(NOT TFDML_DIRECTML_INCLUDE)
  tfdml_fetch(TFDML_DIRECTML_INCLUDE directml-header)
endif()
tfdml_fetch(TFDML_DXC_DIR dxc --platform=${TFDML_PLATFORM} "--prefix=${TFDML_DXC_PREFIX}")
file(STRINGS "${TFDML_DXC_DIR}/ORIGIN" dxc_origin)
message(STATUS "DXC is ${dxc_origin}")

install(FILES "${TFDML_DXC_DIR}/$<IF:$<BOOL:${WIN32}>,dxcompiler.dll,libdxcompiler.so>"
  DESTINATION tfdml/lib)
install(FILES "${TFDML_DXC_DIR}/ORIGIN" DESTINATION tfdml/lib RENAME dxc-origin.txt)
