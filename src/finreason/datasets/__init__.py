"""Records, their readers and the curriculum."""
