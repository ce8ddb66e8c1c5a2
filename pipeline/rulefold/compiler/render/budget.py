"""How much one file of an index may hold."""

from collections.abc import Sequence

from msgspec import Struct

from rulefold.base import limits
from rulefold.base.settings import Tokenizer
from rulefold.base.tokens import count_tokens

# The room that a file keeps for what stands above its lines.
_HEADING_TOKENS = 60
_HEADING_BYTES = 400
_SURELY_FITS = 0.5  # lines within this share of a file need not be counted one by one


class IndexBudget(Struct, frozen=True):
    """The user's limit in tokens, and the size in bytes that every client reads whole."""

    tokens: int
    tokenizer: Tokenizer

    def fits(self, text: str, share: float = 1) -> bool:
        """Whether a text fits into one file, or into this share of one."""
        size = len(text.encode())
        if size > limits.READ_BYTES * share:
            return False
        if size <= self.tokens * share:  # a token is at least a byte, so a short text needs no tokenizer
            return True
        [tokens] = count_tokens([text], self.tokenizer)
        return tokens <= self.tokens * share

    def files_for(self, lines: Sequence[str], fewest_lines: int = 1) -> list[slice]:
        """Which of these lines go into each file. Only the last file may get fewer than `fewest_lines`."""
        if self.fits("\n".join(lines), share=_SURELY_FITS):
            return [slice(0, len(lines))]
        ended_lines = [f"{line}\n" for line in lines]
        costs = count_tokens(ended_lines, self.tokenizer)
        files = []
        start, tokens, size = 0, _HEADING_TOKENS, _HEADING_BYTES
        for number, (line, line_tokens) in enumerate(zip(ended_lines, costs, strict=True)):
            line_size = len(line.encode())
            is_full = tokens + line_tokens > self.tokens or size + line_size > limits.READ_BYTES
            if is_full and number - start >= fewest_lines:
                files.append(slice(start, number))
                start, tokens, size = number, _HEADING_TOKENS, _HEADING_BYTES
            tokens += line_tokens
            size += line_size
        return [*files, slice(start, len(lines))]
