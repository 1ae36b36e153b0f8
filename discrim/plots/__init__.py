"""Pictures. Only `canvas` imports matplotlib, and only when something is drawn."""
