"""A local folder of skills as a copy of the registry's. `pulling` and `pushing` merge the two, file by file.

A merge needs to know what each file started from: its base. `record` stores that, `bases` holds it against what
`branch` finds in git, and `doubts` tells the user where it is not certain. `opening` puts all this into a `state`.
"""
