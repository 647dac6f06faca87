"""The stages that prepare data."""
