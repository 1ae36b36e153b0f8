"""From either call form, or from partitions or summary statistics, to a Design."""
