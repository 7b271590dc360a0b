"""The file format: model, parse, write, merge, redact. No git, no index."""
