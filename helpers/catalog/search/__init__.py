"""The indexes, and the service that holds them."""
