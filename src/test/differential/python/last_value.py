# differential: everywhere
# differential: value 2
import os
import sys

print("text", end="", flush=True)
os.system("printf ' from a child'")
sys.stdout = open("log.txt", "w")
print("in the file")
1 + 1
