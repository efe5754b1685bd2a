"""The Python drivers. They may add output, and never change a value, an exception or a file.

Their folder is not on sys.path while the user's code runs, so they take no name but this one. A module that is loaded
before that code imports only what Python has built in or loads at its start. All else comes through `imports.own`.
They run on Python 3.7 and later.
"""
