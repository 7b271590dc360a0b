"""Turning hosts' transcripts, and the event logs, into the entries of the history index."""
