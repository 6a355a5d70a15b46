"""Running Quadrature tournaments: the runner, its seats for bots, and the host that contains them."""
