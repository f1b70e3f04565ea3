import time

import numpy as np

history = []
for _ in range(1000):
    batch = np.ones(4096)
    history.append(batch[:1])  # a slice keeps the whole batch alive
    time.sleep(0.01)
