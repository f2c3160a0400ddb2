"""Ways to pass without solving, and the trials that try them."""
