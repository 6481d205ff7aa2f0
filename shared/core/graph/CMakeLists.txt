tfdml_stage(graph tfdml_base)
