"""ArthModel: a frozen language model with two adapters and a learned calculator between them."""
