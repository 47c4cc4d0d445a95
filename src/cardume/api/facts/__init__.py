"""What is known of a fit, as numbers and tables."""
