"""What the networks are told about a question and a page: words, items and the links between them."""
