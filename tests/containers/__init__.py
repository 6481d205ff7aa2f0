"""The wheels and the training image, built and used with Podman and no image registry."""
