"""The gate, and the moves of the champion that follow from it."""
