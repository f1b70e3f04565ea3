import numpy as np

for scale in (1, 10, 1000):
    scores = np.array([0.5, 1.0]) * scale
    weights = np.exp(scores)
    print(weights / weights.sum())
