"""Histories of code, made to order."""

from datetime import date, timedelta

from tests.world import write

CHUNKS = (
    "Upload in chunks of 5 MB\n\n"
    "The gateway drops any request body over 8 MB without an error, so large invoices arrived truncated.\n\n"
    "Signed-off-by: Dev <dev@example.invalid>"
)
TRUNCATED = "Why do large invoices arrive truncated when the upload goes through the gateway?"


class History:
    """Each commit is a day later than the one before."""

    def __init__(self, world, root):
        self.world, self.root = world, root
        self.day = date(2024, 1, 1)

    def git(self, *arguments, **options):
        return self.world.git(self.root, *arguments, **options)

    def commit(self, message, files=None, author="Dev"):
        """`files` has each file's new text. By default, the commit adds a file of its own."""
        self.day += timedelta(days=1)
        for name, text in (files or {f"work/{self.day}.txt": message}).items():
            write(self.root / name, text)
        self.git("add", "-A")
        origin = (f"--date={self.day}T12:00:00Z", f"--author={author} <someone@example.invalid>")
        self.git("commit", "-q", "--allow-empty", "--allow-empty-message", "-F-", *origin, stdin=message)
        return self.git("rev-parse", "HEAD")

    def revert(self, commit, reason=""):
        subject = self.git("log", "-1", "--format=%s", commit)
        self.git("revert", "--no-commit", commit)
        message = f'Revert "{subject}"\n\nThis reverts commit {commit}.\n\n{reason}'
        return self.commit(message, {"app.py": (self.root / "app.py").read_text()})

    def pad(self, count):
        """Many plain commits, made in one go."""
        branch = self.git("symbolic-ref", "HEAD")
        stream = [f"reset {branch}\nfrom {self.git('rev-parse', 'HEAD')}\n"]
        for number in range(count):
            message = f"Describe part{number}\n"
            stream.append(f"commit {branch}\ncommitter Dev <dev@example.invalid> {1_700_000_000 + number} +0000\n")
            stream.append(f"data {len(message)}\n{message}M 644 inline parts.txt\ndata {len(message)}\n{message}\n")
        self.git("fast-import", "--quiet", stdin="".join(stream))
        self.git("reset", "-q", "--hard")
