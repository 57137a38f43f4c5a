"""Fine-tune the appearance encoder on a site's own tracklets, with no labels."""
