import numpy as np


class Ridge:
    def __init__(self, penalty):
        self.penalty = penalty

    def fit(self, x, y):
        self.weights = np.linalg.solve(x.T @ x + self.penalty * np.eye(x.shape[1]), x.T @ y)
        return self

    def predict(self, x):
        return x @ self.weights
