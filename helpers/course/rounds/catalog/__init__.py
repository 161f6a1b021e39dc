"""The `catalog` round: the shop's files, its hidden tests and its prepared patches."""
