import faults
import numpy as np

state = np.linspace(0.1, 0.9, 2000, dtype="float32")
for step in range(40):
    state = np.sin(state * np.float32(np.pi))
    energy = np.cos(state)  # late: forward value 37
print(f"{state[0]:.3f} {energy.mean():.3f}")
