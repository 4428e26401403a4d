"""One module for each command, named after it, with a function `command`.

Each imports the library lazily, so that `boundkit --help` stays quick.
"""
