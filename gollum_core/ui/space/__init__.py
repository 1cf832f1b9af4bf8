"""The Space page: the parameters, their levels, and the rules on what may be suggested."""
