find_package(Threads REQUIRED)

# One library per stage. A stage sees only the stages that it names.
function(tfdml_stage name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/*.cc")
  add_library(tfdml_${name} STATIC ${sources})
  target_include_directories(tfdml_${name} PUBLIC "${PROJECT_SOURCE_DIR}/shared/core")
  target_link_libraries(tfdml_${name} PUBLIC ${ARGN})
endfunction()

foreach(stage base device runtime graph kernels planner ops cluster plugin trial)
  add_subdirectory(${stage})
endforeach()
