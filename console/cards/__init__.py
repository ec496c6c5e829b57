"""The card: one item or task, with all that it takes to decide it. Several pages show it."""
