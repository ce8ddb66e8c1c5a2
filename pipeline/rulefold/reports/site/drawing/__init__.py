"""A layered drawing of the routing graph: `columns` says how far right each rule stands, and `rows` how far down."""
