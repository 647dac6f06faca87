"""From a grid of cells to tables with one header row, sections and units."""
