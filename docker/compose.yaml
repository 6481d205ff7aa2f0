# Build the images with `tfdml docker build [--jupyter]`, then, from the folder with your script:
#   docker compose -f path/to/compose.yaml run --rm train python train.py
#   docker compose -f path/to/compose.yaml up jupyter
name: tfdml

x-gpu: &gpu
  pull_policy: never
  init: true
  devices:
    - /dev/dxg:/dev/dxg
  environment:
    LD_LIBRARY_PATH: /usr/lib/wsl/lib
  volumes:
    - /usr/lib/wsl:/usr/lib/wsl:ro
    - ${PWD}:/workspace
    - shaders:/var/cache/tfdml

services:
  train:
    <<: *gpu
    image: tfdml
  jupyter:
    <<: *gpu
    image: tfdml-jupyter
    profiles: [jupyter]
    ports:
      - 127.0.0.1:8888:8888

volumes:
  shaders:
