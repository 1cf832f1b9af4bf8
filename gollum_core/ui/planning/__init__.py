"""The Space, Goals, Plate and Template pages: what is laid down before a fit."""
