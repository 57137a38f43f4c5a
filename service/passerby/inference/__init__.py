"""The networks: where they come from, and running them."""
