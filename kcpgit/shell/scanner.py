"""Stepping through the text of a line. The parsers of all dialects are built on this."""

from collections.abc import Callable


class Scanner:
    """A text and a position in it. A quote or bracket that is never closed runs to the end."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def peek(self, ahead: int = 0) -> str:
        """The next character, or "" at the end."""
        index = self.at + ahead
        return self.text[index : index + 1]

    def sees(self, *options: str) -> bool:
        return self.text.startswith(options, self.at)

    def take(self, *options: str) -> str:
        """Step over the first of `options` that stands here, and return it."""
        for option in options:
            if self.text.startswith(option, self.at):
                self.at += len(option)
                return option
        return ""

    def take_one(self) -> str:
        return self.take(self.peek())

    def take_while(self, test: Callable[[str], bool]) -> str:
        start = self.at
        while self.peek() and test(self.peek()):
            self.at += 1
        return self.since(start)

    def until(self, stops: str) -> str:
        """Step up to the next of the characters in `stops`, and return the text before it."""
        start = self.at
        while self.at < len(self.text) and self.text[self.at] not in stops:
            self.at += 1
        return self.since(start)

    def through(self, closer: str) -> str:
        """Step over the next `closer`, and return the text before it."""
        start = self.at
        end = self.text.find(closer, start)
        if end < 0:
            self.at = len(self.text)
            return self.text[start:]
        self.at = end + len(closer)
        return self.text[start:end]

    def since(self, start: int) -> str:
        return self.text[start : self.at]
