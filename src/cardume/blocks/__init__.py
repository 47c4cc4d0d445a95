"""Where rows live, and the threads that work on them."""
