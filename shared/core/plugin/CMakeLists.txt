find_path(TFDML_PROTOZERO_INCLUDE protozero/pbf_reader.hpp REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
add_library(tfdml SHARED ${sources})
target_link_libraries(tfdml PRIVATE tfdml_cluster)
target_include_directories(tfdml SYSTEM PRIVATE
  "${TFDML_TENSORFLOW_INCLUDE}" "${TFDML_PROTOZERO_INCLUDE}")
target_compile_definitions(tfdml PRIVATE IS_SLIM_BUILD)
install(TARGETS tfdml LIBRARY DESTINATION tensorflow-plugins RUNTIME DESTINATION tensorflow-plugins
  ARCHIVE DESTINATION lib EXCLUDE_FROM_ALL)
