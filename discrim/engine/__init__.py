"""The arithmetic, on arrays alone. Scores are laid out classes by rows, for fast reductions."""
