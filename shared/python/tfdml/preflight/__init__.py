"""Finds out whether TensorFlow will get a working GPU, and how to fix it if not.

`command` is `tfdml preflight`, and `at_import` is the part that the loader runs.
"""
