"""Results as charts and reports."""
