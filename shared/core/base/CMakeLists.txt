tfdml_stage(base Threads::Threads ${CMAKE_DL_LIBS})
