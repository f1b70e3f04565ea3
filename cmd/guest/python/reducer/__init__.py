"""Makes the candidates of `repro minimize`, with the image's own Python. It runs none of them."""
