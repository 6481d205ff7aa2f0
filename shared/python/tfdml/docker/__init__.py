"""`tfdml docker`: builds the training image, and runs scripts in it with the GPU."""


class DockerError(Exception):
    """A problem that the user can fix. Its text says how."""
