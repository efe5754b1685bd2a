"""Decides which file an import gets: the user's code what plain Python would give it, and the drivers the image's."""
