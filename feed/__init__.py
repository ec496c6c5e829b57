"""What people are told: items, who has read them, and notifications."""
