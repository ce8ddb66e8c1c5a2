"""The second process: it loads the tokenizer, and then answers each list of texts with their counts."""

import gc
import marshal
import sys

gc.disable()  # the vocabulary is 200,000 objects without a cycle

if __name__ == "__main__":
    from rulefold.base.tokenizer.engine import TokenCounter, whole_encoding
    from rulefold.base.tokenizer.process import READY

    counter = TokenCounter(whole_encoding())
    print(flush=True)
    sys.stdout.buffer.write(READY)
    sys.stdout.buffer.flush()
    while sys.stdin.buffer.peek(1):  # type: ignore[union-attr]
        marshal.dump(counter.count(marshal.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.buffer.flush()
