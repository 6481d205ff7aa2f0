"""Tests that leave out none of Keras's built-in classes."""
