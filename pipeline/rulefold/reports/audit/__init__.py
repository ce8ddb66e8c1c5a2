"""The loss audit: what a rewrite of some rules no longer says.

It compares words and understands nothing. These are its steps:

1. `statements` cuts both texts into sentences, headings and blocks of code.
2. `align` pairs those that are equal, and `matching` finds the new statements that stand for each changed one.
3. `clauses` reads a changed statement: its terms, its `cues` such as "never" or "unless", and its `quantities`.
4. `judge` hands each old statement to the tests that suit its fate: `compare` if it was edited, `rewrites` if it was
   said in other words, and `removals` if it is gone. `routing` looks at the frontmatter.

`trees` takes these steps for files in memory. `run` reads the two `sides` first, and sets `accepted` findings aside.
The thresholds are set by trial: run `scripts/score_audit.py` before and after you change one.
"""
