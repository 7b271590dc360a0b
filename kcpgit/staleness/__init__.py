"""Whether a memory names something that was in the code, and is gone.

`mentions` finds what a text names. `code_index` knows what HEAD holds and which commit took each thing out, and
`indexing` keeps it current. `judge` puts the two together.
"""
