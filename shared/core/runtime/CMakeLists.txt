tfdml_stage(runtime tfdml_device)
