"""What is kept of a fit, and using it again."""
