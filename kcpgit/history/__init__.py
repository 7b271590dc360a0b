"""The event log, transcripts, session digests and statistics."""
