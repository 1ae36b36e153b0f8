"""Judging predictions against the truth. Nothing here knows a model."""
