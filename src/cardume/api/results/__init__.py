"""The objects that users get."""
