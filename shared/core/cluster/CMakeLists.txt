tfdml_stage(cluster tfdml_ops tfdml_planner)
