"""Errors that are the user's to fix."""


class UserError(Exception):
    """Its message says where, what and what to do, and is shown without a traceback."""
