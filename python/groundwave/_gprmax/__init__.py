"""Runs the Python blocks of gprMax models, and provides the parts of gprMax 3 that they import."""
