"""A clock under which every budget is met, for tests of results alone."""


def clock():
    return 0.0
