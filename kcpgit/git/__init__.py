"""Commits, history, sync and review. The only code that runs git."""
