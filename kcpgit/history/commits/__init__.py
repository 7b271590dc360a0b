"""The repository's own commits as history.

`scanning` keeps the `database` in step with the checked-out branch, leaving out `noise`. `search`, `reverts` and
`edits` answer from it. `messages` finds the reason in a commit's message, and `squashes` the commits inside one.
"""
