"""Starts a one-shot run. Python keeps no bytecode for a main script, so the code is in a module."""

from _code_sandbox.script import run

if __name__ == "__main__":
    run()
