"""Which rulefold this is. The cache must not give one program's results to another."""

import functools
import os
import sys

import msgspec

from rulefold.files.cache import digest
from rulefold.files.trees import entries_under

LAYERS_OF_A_BUILD = ("base", "model", "files", "markdown", "compiler", "project")
"""This folder, and all that it may import."""


@functools.cache
def program_digest() -> bytes:
    """A hash of Python's version, the libraries' versions, and the size and time of each file that a build runs.

    Python tells in the same way that its bytecode is stale.
    """
    libraries = sorted(os.listdir(os.path.dirname(msgspec.__path__[0])))  # their folders' names hold the versions
    package = os.path.dirname(os.path.dirname(__file__))
    files = (file for layer in LAYERS_OF_A_BUILD for file in entries_under(os.path.join(package, layer), f"{layer}/"))
    own_code = sorted((path, entry.stat().st_size, entry.stat().st_mtime_ns) for path, entry in files)
    return digest([ascii([sys.version, libraries, own_code]).encode()])
