"""How cost follows the size of the work and the number of threads."""
