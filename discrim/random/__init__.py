"""R's random stream, and the folds that are drawn from it."""
