"""Gaussian processes: the default kernel, priors, training, and the posterior for any `Kernel`."""
