"""Carries a session's variables to its fork."""
