"""The evidence of an incident: the curves of its deviating features, before, during and after."""
