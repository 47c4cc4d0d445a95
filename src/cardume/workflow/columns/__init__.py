"""What the columns of a table hold, and which of them are clustered."""
