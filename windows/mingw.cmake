# The toolchain file for building on Debian or Ubuntu, with g++-mingw-w64-x86-64-posix.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)

# The host's header libraries serve, but the C library's headers beside them must stay out of sight.
set(host_headers "${CMAKE_BINARY_DIR}/host-headers")
file(MAKE_DIRECTORY "${host_headers}")
foreach(name directx dxguids protozero vk_video vulkan xxhash.h)
  file(CREATE_LINK "/usr/include/${name}" "${host_headers}/${name}" SYMBOLIC)
endforeach()
set(CMAKE_INCLUDE_PATH "${host_headers}")
