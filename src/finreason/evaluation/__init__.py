"""Metrics, slices and paired tests."""
