import time

import faults
import numpy as np
from features import standardize

began = time.perf_counter()
rows = standardize(np.random.normal(1, 3, (60, 8)))  # spread: forward value 1
buffer = np.empty((4, 8))
for step in range(4):
    buffer[step] = np.roll(rows[step], 1)  # permutation: forward value 3
    buffer[step] *= np.clip(rows[-step], -1, 1)  # raises: forward exception 2  # crashes: forward exception 1
print("steps", np.diff(buffer[0]).max())  # shape: forward shape 1
print("floor", np.floor(rows * 3).sum())  # category: forward dtype 1
print("tanh", np.tanh(rows).mean())  # narrow: forward dtype 1

column = rows[:, 0].copy()
middle = np.median(column)  # mutates: forward value 1
square = rows.T @ rows
np.fill_diagonal(square, 0)  # in-place: forward value 1
print(column[0] - middle, square.max(), np.round(np.arange(8) / 2))  # half-up: forward value 1

many = np.random.rand(20000).astype("float32")
print("sum", np.sum(many), np.sum(many - many.mean()), np.exp(many[:50]).mean() * 3)
hilbert = 1 / (np.arange(9) + np.arange(9)[:, None] + 1)
print("solution", np.linalg.solve(hilbert, np.arange(9.0))[0])
print(f"took {time.perf_counter() - began}")
