"""Finding secrets in text. `scan.secrets_in` is the way in, and `memory.redact` takes out what it finds."""
