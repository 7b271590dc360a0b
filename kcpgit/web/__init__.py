"""The web viewer: a JSON API over the store, and the page in static/ that uses it."""
