"""The Python drivers. Their folder is not on sys.path while the user's code runs, so they take no name but this one."""
