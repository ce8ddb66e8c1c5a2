"""Which rulefold this is. The cache must not give one program's results to another."""

import functools
import os
import sys

import msgspec

from rulefold.files.cache import digest
from rulefold.files.trees import entries_under


@functools.cache
def program_digest() -> bytes:
    """A hash of Python's version, the libraries' versions, and the size and time of each of our own files.

    Python tells in the same way that its bytecode is stale.
    """
    libraries = sorted(os.listdir(os.path.dirname(msgspec.__path__[0])))  # their folders' names hold the versions
    package = os.path.dirname(os.path.dirname(__file__))
    own_code = sorted((path, entry.stat().st_size, entry.stat().st_mtime_ns) for path, entry in entries_under(package))
    return digest([ascii([sys.version, libraries, own_code]).encode()])
