"""Exact o200k_base token counts. Special-token text counts as plain text."""

import re
from collections.abc import Sequence
from threading import Thread

from rulefold.base.diagnostics import Position, failure
from rulefold.base.settings import FILE_NAME, Tokenizer
from rulefold.base.tokenizer import process

ENCODING = "o200k_base"


def expect_counting(tokenizer: Tokenizer = "embedded", similar_texts: Sequence[str] = ()) -> None:
    """Say that tokens will be counted soon, so that the tokenizer can load meanwhile.

    It then goes on with `similar_texts`, whose paragraphs are likely to be asked for.
    """
    aside = process.current.get()
    if aside and tokenizer == "embedded":
        aside.start()
        if similar_texts:
            Thread(target=aside.count, args=[similar_texts], daemon=True).start()


def expect_no_more_counting() -> None:
    """Let the process that loaded the tokenizer end while other work goes on."""
    if aside := process.current.get():
        aside.dismiss()


def tokens_in(text: str) -> int:
    return count_tokens([text])[0]


def count_tokens(texts: Sequence[str], tokenizer: Tokenizer = "embedded") -> list[int]:
    """One count for each text."""
    if not texts:
        return []
    if tokenizer == "tiktoken":
        return _count_with_downloaded_vocabulary(texts)
    aside = process.current.get()
    if aside and (counts := aside.count(texts)):
        return counts

    from rulefold.base.tokenizer.engine import TokenCounter, encoding_for

    return TokenCounter(encoding_for(texts)).count(texts)


def chapters(text: str) -> list[str]:
    """A text, cut before each heading and each object in a JSON list. No token spans a cut, so the counts add up."""
    *ended, last = re.split(r"\n(?=#| *\{\n)", text)
    return [*(f"{chapter}\n" for chapter in ended), last]


def _count_with_downloaded_vocabulary(texts: Sequence[str]) -> list[int]:
    """tiktoken as it comes, with its own patterns and vocabulary. The tests hold the embedded one against it."""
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
