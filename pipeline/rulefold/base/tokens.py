"""Exact o200k_base token counts. Special-token text counts as plain text."""

from collections.abc import Sequence

from rulefold.base.diagnostics import Position, failure
from rulefold.base.settings import FILE_NAME, Tokenizer

ENCODING = "o200k_base"


def tokens_in(text: str) -> int:
    return count_tokens([text])[0]


def count_tokens(texts: Sequence[str], tokenizer: Tokenizer = "embedded") -> list[int]:
    """One count for each text. Loading either engine takes about half a second, so count in batches."""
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
