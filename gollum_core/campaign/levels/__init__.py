"""Parameters and their levels: as cells have them, as they are typed, and those spelt alike."""
