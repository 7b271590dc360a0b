"""Installing into hosts: each piece is a reversible edit of one file."""
