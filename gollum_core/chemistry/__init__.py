"""What is known of substances, apart from any campaign: names, structures, functional groups."""
