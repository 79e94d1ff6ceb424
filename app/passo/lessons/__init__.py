"""The built-in lessons, one package each. `passo.catalogue` arranges them in chapters."""
