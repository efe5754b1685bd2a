# differential: not file, because it gets a note that it cannot show pictures
# differential: not command, because it gets a note that it cannot show pictures
import hashlib
import io
import warnings

import matplotlib.pyplot as plt

warnings.simplefilter("ignore")  # plain Python says that it cannot show a figure


def saved():
    png = io.BytesIO()
    plt.savefig(png)
    return hashlib.sha256(png.getvalue()).hexdigest()


plt.bar(["a", "b"], [1, 3])
plt.show()
print(saved(), len(plt.gca().patches), plt.xlim(), plt.get_fignums())
figure, axes = plt.subplots(1, 2, layout="constrained", figsize=(3, 2))
figure.colorbar(axes[0].imshow([[1, 2]]))
lines = axes[1].plot([1, 1000], label="line")
# %%
plt.title("late")
plt.legend()
plt.savefig("second.png")
for number in plt.get_fignums():
    plt.figure(number)
    print(saved())
