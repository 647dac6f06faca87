"""The networks' forward passes in numpy, on the weights that torch trained.

Answering then starts in a fraction of the time and memory that importing torch takes. Each pass mirrors
a torch module of the package above, and tests/models/test_decoding.py holds the two to the same numbers.
"""
