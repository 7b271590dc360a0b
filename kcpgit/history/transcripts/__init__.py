"""Readers that turn each host's transcripts, and the event logs, into the entries of the history index."""
