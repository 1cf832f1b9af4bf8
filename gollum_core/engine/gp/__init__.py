"""Gaussian processes: kernels, priors on the hyperparameters, training and the posterior."""
