"""Changes to TensorFlow's and Keras's Python code, which tfdml.loader installs.

Each module has `install(target)`. It looks up all that it needs before it changes anything, so a
target that has been restructured stays as it was.
"""
