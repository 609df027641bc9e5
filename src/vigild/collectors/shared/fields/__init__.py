"""What a field is, and the features that it gives: gauges, rates and states."""
