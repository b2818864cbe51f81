# The optional part that spreads a sweep over MPI ranks.
