"""The Plate page: what one plate may vary, and the amounts that go into its wells."""
