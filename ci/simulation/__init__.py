"""Prepares and enters the simulated WSL."""
