"""What the line retriever is told: the words of a line's name, and how a series of the report fits them."""
