"""The steps of `prepare`, each of which runs in a container of its own. docs/environments.md describes them."""
