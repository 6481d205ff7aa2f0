add_library(tfdml-preload MODULE preload.c ../shared/loader/load_plugin.c)
target_compile_definitions(tfdml-preload PRIVATE _GNU_SOURCE)
target_include_directories(tfdml-preload PRIVATE ../shared/loader)
target_link_libraries(tfdml-preload PRIVATE ${CMAKE_DL_LIBS} pthread)
set_target_properties(tfdml-preload PROPERTIES C_VISIBILITY_PRESET hidden)

install(TARGETS tfdml-preload LIBRARY DESTINATION tfdml/lib)
install(PROGRAMS tfdml-run DESTINATION tfdml)
