"""Reading a shell line, without running it. `commands.simple_commands` is the way in.

`posix`, `powershell` and `cmd` each parse one dialect into the tree in `syntax`. `commands` follows that tree as a
shell would. `cmdlets` gives Windows' own commands their POSIX spelling, so that callers need to know only one.
"""
