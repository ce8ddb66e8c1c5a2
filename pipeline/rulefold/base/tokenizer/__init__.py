"""The tokenizer behind `base.tokens`: tiktoken, with a vocabulary that needs no download."""
