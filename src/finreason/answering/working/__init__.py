"""The working table: the few lines of a whole file that a question is about, with their periods aligned."""
