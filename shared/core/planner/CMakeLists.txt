tfdml_stage(planner tfdml_kernels)
