"""Exchanging memory with a remote: fetch, pull and push."""
