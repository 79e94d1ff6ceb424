"""The view of ICE curves and partial dependence."""
