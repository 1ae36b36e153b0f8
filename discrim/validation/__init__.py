"""Cross-validation of any method, and comparisons on shared splits."""
