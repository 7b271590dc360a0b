"""Analysis, the Whoosh index and ranking. The only code that imports Whoosh."""
