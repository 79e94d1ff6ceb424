"""Tools for lesson authors. The server does not import them."""
