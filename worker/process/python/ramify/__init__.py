"""What runs inside Ramify's sandboxes. Every evaluation pays for these imports, so costly ones are made late."""
