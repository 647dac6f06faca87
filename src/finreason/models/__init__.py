"""Networks, their inputs and the bundle that stores them."""
