"""What people are asked and told: the feed's items, the waitpoints behind them, and channels."""
