"""What a campaign's columns hold, once their roles are known: levels, results and the template."""
