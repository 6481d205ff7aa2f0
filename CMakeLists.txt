cmake_minimum_required(VERSION 3.22)
project(tfdml LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)

set(TFDML_TENSORFLOW_INCLUDE "" CACHE PATH "Folder that holds tensorflow/c/kernels.h")
set(TFDML_DXC_DIR "" CACHE PATH "Folder that holds DXC's library and headers")

add_subdirectory(shared/core)
