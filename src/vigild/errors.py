"""Errors that the user can put right. The command line prints them without a traceback."""


class UserError(Exception):
    exit_code = 1
