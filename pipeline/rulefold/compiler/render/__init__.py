"""The render stage: the model becomes pages. `layers.render_layers` makes all of them."""
