"""K-means and K-medoids, with initialisation, restarts, the choice of K, and cluster validity scores."""
