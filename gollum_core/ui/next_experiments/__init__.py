"""The Next experiments page: asking for runs, the suggestions and the map."""
