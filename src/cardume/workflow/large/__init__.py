"""Files too large for memory."""
