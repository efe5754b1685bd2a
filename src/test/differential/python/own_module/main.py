# differential: value 2
import counter

counter.add()
print(counter.count)
# %%
counter.add()
counter.count
