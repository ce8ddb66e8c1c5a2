"""Carrying out a plan. `run` tells it in order.

`moves` gives each topic its file, and `rewriting` works out the new content of every file. `weighing` drops the moves
that do not pay, `proof` shows that nothing is lost, and `record` keeps what `undo` needs.
"""
