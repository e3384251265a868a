"""Why jobs wait."""
