"""Manifests: what is known about a family of commands, as hints and filter rules."""
