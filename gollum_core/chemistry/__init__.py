"""What is known of substances, apart from any campaign: names, hazards, structures, groups."""
