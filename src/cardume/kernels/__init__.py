"""Compiled arithmetic. Nothing here validates its input."""
