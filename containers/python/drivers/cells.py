"""Starts the live Python interpreter. Python keeps no bytecode for a main script, so the code is in a module."""

from sandbox_notebook import serve

if __name__ == "__main__":
    serve()
