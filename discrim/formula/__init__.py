"""R's formula language: syntax, terms, evaluation, and coding by patsy."""
