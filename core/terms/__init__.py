"""What f(x) is made of: a basis for each predictor, terms with their priors, and shapes."""
