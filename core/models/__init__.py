"""A model is a likelihood, a shape for f(x), and priors."""
