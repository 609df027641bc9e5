"""What each feature should be at this moment, and how surprising it is instead."""
