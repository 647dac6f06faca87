"""Comparing traffic with a reference, and acting on what is found."""
