"""Rows on an NVIDIA card, or streaming through one. Importing any of this needs the extra [gpu]."""
