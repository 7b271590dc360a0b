"""Questions to git, and commits."""
