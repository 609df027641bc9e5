"""Online predictors, after Djumanov (2008). All have the interface of `predictor.Predictor`."""
