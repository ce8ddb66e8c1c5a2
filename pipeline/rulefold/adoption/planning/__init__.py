"""A plan for `adopt`: where each item of a project's always-on instructions goes.

`instructions` finds the files and `items` cuts them up. A plan comes from `signals`, or from a `plan_file` that a
person edited or that an agent wrote in answer to the `request`. `checks` judges those two alike.
"""
