import sys

sys.stdout.write("42")
