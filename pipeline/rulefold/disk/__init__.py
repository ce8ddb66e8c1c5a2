"""Everything that changes files. `writer` is the only module that does so."""
