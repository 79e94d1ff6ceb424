"""Tools for building and checking Passo. None of them ships in the wheel."""
