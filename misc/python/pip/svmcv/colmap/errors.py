"""The errors that a user can put right."""


class InputError(Exception):
    """A database, list of pairs or cluster that cannot be used. The message says why."""
