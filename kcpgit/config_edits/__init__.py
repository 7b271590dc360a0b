"""Reversible edits of other programs' settings and rules files."""
