"""From fitted models to a plate: the acquisition function, and the search for its best batch."""
