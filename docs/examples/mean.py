import numpy as np

pixels = np.array([200, 190, 213, 210], dtype=np.uint8)
total = 0
for pixel in pixels:
    total = total + pixel
print(total / len(pixels))
