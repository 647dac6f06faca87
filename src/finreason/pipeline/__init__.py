"""One module for each stage of dvc.yaml. `run(params)` takes the chosen profile's settings."""
