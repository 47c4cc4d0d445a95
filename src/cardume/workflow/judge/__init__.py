"""How many groups there are, and how far to trust them."""
