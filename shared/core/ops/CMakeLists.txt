tfdml_stage(ops tfdml_graph)
