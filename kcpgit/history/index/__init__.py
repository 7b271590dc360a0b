"""The history index: a local, redacted SQLite database of what was said and done, with full-text search.

`scanning` fills the `database` from the hosts' transcripts and the event logs. `search` and `sessions` read it as it
stands, so scan first: that costs little when nothing is new. Their results are plain dicts, ready for JSON.
"""
