"""Write the vocabulary that rulefold ships, from the one that tiktoken downloads and checks by its SHA-256."""

from pathlib import Path

import msgspec
import tiktoken

from rulefold.base.tokenizer import vocabulary
from rulefold.base.tokens import ENCODING


def packed_vocabulary() -> bytes:
    encoding = tiktoken.get_encoding(ENCODING)
    ordinary_tokens = len(encoding.token_byte_values())
    return msgspec.msgpack.encode([encoding.decode_single_token_bytes(rank) for rank in range(ordinary_tokens)])


if __name__ == "__main__":
    Path(vocabulary.FILE).write_bytes(packed_vocabulary())
