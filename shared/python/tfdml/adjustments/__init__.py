"""Changes to TensorFlow's and Keras's Python code, which tfdml.loader installs.

Each module has `install(target)`. It looks up all that it needs before it changes anything, so a
target that has been restructured stays as it was.
"""

import os


def gpus_are_hidden() -> bool:
    """Asking for the adapters instead would open the GPU, which must wait for its first use."""
    return os.environ.get("DML_VISIBLE_DEVICES") == "-1"
