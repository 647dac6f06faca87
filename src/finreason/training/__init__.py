"""One training loop, and one module for each objective."""
