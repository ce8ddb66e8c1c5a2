"""The optional team registry. Only `server` needs the `registry` extra."""
