"""The feed of what needs a person: items, waitpoints, escalations and notifications."""
