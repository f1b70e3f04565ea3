import numpy as np

LEARNING_RATE = 0.1
BLOCKED_USERS = [2**63 + 10, 2**63 + 11]


def load_data(count):
    rng = np.random.default_rng(0)
    users = np.arange(count, dtype=np.uint64)
    features = rng.normal(size=(count, 4))
    return users, features, features @ np.array([1.0, -2.0, 0.5, 3.0])


def without_blocked(users, features, targets):
    blocked = np.array(BLOCKED_USERS, dtype=np.uint64)
    keep = ~np.isin(users, blocked)
    return features[keep], targets[keep]


def train(features, targets, steps):
    weights = np.zeros(features.shape[1])
    for _ in range(steps):
        error = features @ weights - targets
        weights -= LEARNING_RATE * features.T @ error / len(targets)
    return weights


features, targets = without_blocked(*load_data(64))
print(train(features, targets, steps=100).round(2))
