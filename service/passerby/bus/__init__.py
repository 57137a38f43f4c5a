"""How tracklets travel from workers to the hub."""
