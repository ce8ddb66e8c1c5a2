"""One handbook file becomes rule files: in memory for `build`, on disk for `split`.

`handbook.split_handbook` tells the steps in order.
"""
