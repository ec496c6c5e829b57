"""The feed and Approvals: each a live list beside a card."""
