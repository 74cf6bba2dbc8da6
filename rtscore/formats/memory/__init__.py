"""Python objects and NumPy's arrays as input."""
