# Compiler settings for every target. The C++ runtime is linked in, so that none has to be shipped.
add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS)
if(MSVC)
  set(CMAKE_MSVC_RUNTIME_LIBRARY MultiThreaded)
  add_compile_options(/bigobj /permissive- /utf-8 /Zc:__cplusplus /Zc:preprocessor)
else()
  add_compile_options(-Wa,-mbig-obj)
  add_link_options(-static -s)
endif()
