"""Searching memory with Whoosh. No other package imports it.

Each `source` has an `index`, which `storage` saves in the `schema`. A `catalog` joins the indexes of one read, and
`query`, `relevance`, `listings` and `duplicates` answer from it.
"""

import warnings

# Whoosh 2.7.4 raises these when Python first compiles it.
warnings.filterwarnings("ignore", category=SyntaxWarning, module=r".*whoosh")
