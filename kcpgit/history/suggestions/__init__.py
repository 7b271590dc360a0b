"""What looks worth remembering, `from_commits` and `from_sessions`. Nothing here is saved until someone promotes it."""
