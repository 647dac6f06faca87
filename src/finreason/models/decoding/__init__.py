"""From a generator's probabilities to programs."""
