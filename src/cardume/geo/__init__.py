"""Where rows lie: shapes, true distances and neighbors."""
