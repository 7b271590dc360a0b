"""The earlier commits and conversations that clearly bear on a prompt or an error. Mostly none do.

`from_commits` and `from_conversations` each `lookup` a few candidates, and the `judge` weighs them by the rule that
applies to memories. `finding` chooses among them.
"""
