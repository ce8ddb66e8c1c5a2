"""What each agent loads from a project, and `sync`, which installs rules there.

The facts about each agent are in `rulefold.model.agents`, because the compiler and the hook need them too.
"""
