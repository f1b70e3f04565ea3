import numpy as np

WIDTH = 4


def load_table(path):
    table = np.loadtxt(path, delimiter=",", skiprows=1)
    if table.shape[1] != WIDTH:
        raise ValueError("expected %d columns" % WIDTH)
    return table


def split(table, fraction):
    cut = int(len(table) * (1 - fraction))
    return table[:cut], table[cut:]
