"""The view of the search for a counterfactual."""
