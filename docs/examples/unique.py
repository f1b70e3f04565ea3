import numpy as np

ids = np.random.default_rng(0).integers(2**62, size=500_000)
for _ in range(2):
    np.unique(ids)
