"""Exact o200k_base token counts. Special-token text counts as plain text."""

import re
from collections.abc import Sequence

from rulefold.diagnostics import Position, failure
from rulefold.settings import FILE_NAME, Tokenizer

ENCODING = "o200k_base"
_LINE_START = re.compile(r"(?<=\n)(?=[^\s/])")  # a slash may join the punctuation before the break


def pieces(text: str) -> list[str]:
    """Parts whose counts add up to the text's: no token reaches over a line break into the next line's text."""
    return _LINE_START.split(text)


def count_tokens(texts: Sequence[str], tokenizer: Tokenizer = "embedded") -> list[int]:
    if tokenizer == "embedded":
        import toktok  # type: ignore[import-untyped]

        return list(toktok.batch_count(texts, ENCODING))

    import tiktoken

    try:
        encoding = tiktoken.get_encoding(ENCODING)
    except (OSError, ValueError) as error:
        raise failure(
            "no-vocabulary",
            Position(FILE_NAME),
            f"tiktoken could not get its vocabulary ({type(error).__name__})",
            "Use `--tokenizer embedded`, which needs no network, or set TIKTOKEN_CACHE_DIR.",
        ) from None
    return [len(encoding.encode_ordinary(text)) for text in texts]
