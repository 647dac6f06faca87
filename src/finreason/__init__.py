"""Numerical questions about financial reports, answered with a program anyone can audit."""
