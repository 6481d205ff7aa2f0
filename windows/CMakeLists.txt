set_target_properties(tfdml PROPERTIES PREFIX "")

# The forwarder exports every function that TensorFlow's C headers do.
file(GLOB_RECURSE headers "${TFDML_TENSORFLOW_INCLUDE}/tensorflow/c/*.h")
set(forwards "")
foreach(header IN LISTS headers)
  file(READ "${header}" text)
  string(REGEX MATCHALL "TF_CAPI_EXPORT[^;(#]*[ *\n]TFE?_[A-Za-z0-9_]+\\(" declarations "${text}")
  list(TRANSFORM declarations REPLACE ".*[ *\n](TFE?_[A-Za-z0-9_]+)\\(" "\\1=tensorflow_real.\\1")
  list(APPEND forwards ${declarations})
endforeach()
list(REMOVE_DUPLICATES forwards)
list(FILTER forwards EXCLUDE REGEX "^(TF_NewSessionOptions|TFE_NewContextOptions)=")
list(JOIN forwards "\n" forwards)
file(CONFIGURE OUTPUT forwards.def CONTENT "EXPORTS\n@forwards@\n" @ONLY)

add_library(tfdml-forwarder MODULE
  forwarder.c ../shared/loader/load_plugin.c "${CMAKE_CURRENT_BINARY_DIR}/forwards.def")
target_include_directories(tfdml-forwarder PRIVATE ../shared/loader)
set_target_properties(tfdml-forwarder PROPERTIES PREFIX "" OUTPUT_NAME tensorflow)
install(TARGETS tfdml-forwarder LIBRARY DESTINATION tfdml/forwarder)

if(MINGW)
  # Most of an unoptimised build's time goes into the standard headers.
  target_precompile_headers(tfdml_base PRIVATE <algorithm> <chrono> <filesystem> <functional> <map>
    <memory> <mutex> <optional> <set> <span> <sstream> <unordered_map> <variant> <vector>)
  foreach(target tfdml_device tfdml_runtime tfdml_graph tfdml_kernels tfdml_planner tfdml_ops
      tfdml_cluster tfdml)
    target_precompile_headers(${target} REUSE_FROM tfdml_base)
  endforeach()
  install(FILES /usr/share/doc/mingw-w64-common/copyright DESTINATION tfdml/notices
    RENAME mingw-w64.txt)
endif()
