add_executable(directml-trial examiner.cc main.cc)
target_link_libraries(directml-trial PRIVATE tfdml_cluster)
install(TARGETS directml-trial RUNTIME DESTINATION tfdml)
