import numpy as np

WIDTH = 10


def describe(title, values):
    values = np.asarray(values)
    print(title.ljust(WIDTH), values.shape, "mean %.2f" % values.mean(), "max %.2f" % values.max())


if __name__ == "__main__":
    describe("self-test", [1, 2, 3])
