import numpy as np


def standardize(rows):
    centred = rows - rows.mean(axis=0)
    return centred / np.std(centred, axis=0)  # std: forward value 1
