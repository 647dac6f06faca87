"""ArthModel's data: generated from seeds, apart from the general instructions."""
