"""Files and data frames in, files out. Nothing here knows about clusters."""
