"""A segment's inverted index, written and read through Whoosh's codec.

Going below Whoosh's writer and searcher saves their external sort, and the method calls that they make for each
posting. A term's postings are one block, and `read` takes that block whole.
"""

from collections.abc import Sequence

from kcpgit.search.whoosh_import import importing_whoosh

with importing_whoosh():
    from whoosh.codec.whoosh3 import W3Codec, W3Segment
    from whoosh.fields import FieldType
    from whoosh.filedb.filestore import FileStorage
    from whoosh.formats import Existence
    from whoosh.reading import TermNotFound

_FIELD = "text"
_FORMAT = Existence()
_CODEC = W3Codec(blocklimit=2**31, compression=0)
_SEGMENT = W3Segment(_CODEC, "whoosh", segid="terms")


def write(folder: str, documents: Sequence[dict[str, float]]) -> None:
    """Index each document's weighted terms under its position in `documents`."""
    inverted: dict[str, list[int]] = {}
    for number, terms in enumerate(documents):
        for term in terms:
            inverted.setdefault(term, []).append(number)
    writer = _CODEC.field_writer(FileStorage(folder, supports_mmap=False), _SEGMENT)
    writer.start_field(_FIELD, FieldType(_FORMAT, None))
    for term in sorted(inverted):
        writer.start_term(term.encode())
        for number in inverted[term]:
            writer.add(number, documents[number][term], b"", None)
        writer.finish_term()
    writer.finish_field()
    writer.close()


class Reader:
    def __init__(self, folder: str) -> None:
        self._terms = _CODEC.terms_reader(FileStorage(folder, supports_mmap=False), _SEGMENT)

    def frequency(self, term: str) -> int:
        """How many documents hold `term`."""
        try:
            return int(self._terms.doc_frequency(_FIELD, term.encode()))
        except KeyError:
            return 0

    def read(self, term: str) -> tuple[Sequence[int], Sequence[float]]:
        """The documents that hold `term`, and its weight in each."""
        try:
            block = self._terms.matcher(_FIELD, term.encode(), _FORMAT)
        except TermNotFound:
            return (), ()
        block._read_ids()
        block._read_weights()
        return block._ids, block._weights

    def close(self) -> None:
        self._terms.close()
