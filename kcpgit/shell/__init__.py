"""Command parsing, manifests, hints, the output filter and guards."""
