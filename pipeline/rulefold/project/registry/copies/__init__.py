"""A local folder of skills as a copy of the registry's. `pulling` and `pushing` merge the two, file by file.

A merge needs to know what each file started from: its base. `record` stores that, and `bases` holds it against git.
"""
