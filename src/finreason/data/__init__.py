"""Former names of two modules. The pyfunc of a version registered by release 98c69e2 imports them."""
