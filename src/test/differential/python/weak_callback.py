# differential: everywhere
# differential: not cell, because a live interpreter does not exit
import weakref


class Watched:
    pass


watched = Watched()
watcher = weakref.ref(watched, lambda dead: print("gone"))
print(watcher() is watched)
