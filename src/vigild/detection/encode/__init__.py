"""From named values to readings that can be judged."""
