"""What agents did in past sessions.

`capture` writes events to the `event_log` as an agent works, and `event_reader` reads them back. `index` makes them
searchable, with the hosts' own transcripts. `digests` turns a session's events into a memory for the team.
"""
