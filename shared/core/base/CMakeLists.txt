tfdml_stage(base Threads::Threads ${CMAKE_DL_LIBS})
target_sources(tfdml_base PRIVATE "${PROJECT_SOURCE_DIR}/${TFDML_PLATFORM}/environment.cc")
