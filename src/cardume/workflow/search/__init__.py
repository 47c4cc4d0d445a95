"""Run a method on prepared rows, tier by tier."""
