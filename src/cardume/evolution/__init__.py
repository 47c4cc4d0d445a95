"""The generational loop and the encodings that it evolves."""
