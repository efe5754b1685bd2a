"""Starts a one-shot run. Python keeps no bytecode for a main script, so the code is in a module."""

from _code_sandbox.start import serve_snippet

if __name__ == "__main__":
    serve_snippet()
