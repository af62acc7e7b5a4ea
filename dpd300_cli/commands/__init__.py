"""One module for each command, with a `register_command(commands)` that `dpd300_cli.parser` calls.

`dpd300 --help` imports all of them, so whatever only a handler needs is imported with `lazy`.
"""
