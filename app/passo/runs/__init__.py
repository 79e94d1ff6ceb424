"""From request parameters to frames: validating, recording, rendering, caching and scheduling runs."""
