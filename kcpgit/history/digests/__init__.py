"""Digests: one memory for each session that changed the project, written from its events with no model call.

`building` makes one from the `changed_files`, the failures that were overcome, and the agent's own `account` of its
work. `reading` picks from a saved one what an agent should be told. `ended_sessions` says which are still owed.
"""
