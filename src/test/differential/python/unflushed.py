# differential: everywhere
# differential: not cell, because a live interpreter does not exit
import os

out = open(os.dup(1), "w")
count = out.write("never flushed\n")
