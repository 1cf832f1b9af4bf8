"""How the cells of a result column become numbers, and what range those can have."""
