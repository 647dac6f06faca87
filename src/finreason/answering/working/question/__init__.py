"""Reading a question as one sentence in which every line, measure and period is one token."""
