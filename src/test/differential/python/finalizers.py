# differential: everywhere
# differential: not cell, because a live interpreter does not exit
import atexit
import sys
import threading

PREFIX = "closing"


class Resource:
    def __init__(self, name):
        self.name = name

    def __del__(self):
        print(PREFIX, self.name, file=sys.stdout)


plain = Resource("a global")
circle = Resource("a circle")
circle.itself = circle
atexit.register(print, "exit handler")
threading.Timer(0.05, print, ["thread"]).start()
