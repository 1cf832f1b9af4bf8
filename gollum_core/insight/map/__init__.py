"""The map of the latent space: where each point lies, and what its regions have in common."""
