"""Notifications through Apprise: `letter` words one, `courier` hands it over, and `sender` sends it."""
