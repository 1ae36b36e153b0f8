"""R's layout of numbers and tables, and the same tables as HTML, Markdown and LaTeX."""
