"""What may be said of an operating window and of the most robust setting, and in which words."""
