import numpy as np

from .loading import WIDTH


class Step:
    def fit(self, x):
        return self


class Clip(Step):
    def __init__(self, limit):
        self.limit = limit

    def apply(self, x):
        return np.clip(x, -self.limit, self.limit)


class Standardise(Step):
    def fit(self, x):
        assert x.shape[1] == WIDTH - 1
        self.mean, self.scale = x.mean(axis=0), x.std(axis=0) + 1e-9
        return self

    def apply(self, x):
        return (x - self.mean) / self.scale


class Pipeline(Step):
    def __init__(self, steps):
        self.steps = steps

    def fit(self, x):
        for step in self.steps:
            x = step.fit(x).apply(x)
        return self

    def apply(self, x):
        for step in self.steps:
            x = step.apply(x)
        return x


def with_weekday(x, days):
    counts = np.bincount(days.astype(int) % 7, minlength=7)
    promoted = np.bincount(days.astype(int), minlength=7)
    return np.column_stack([x, counts[days.astype(int) % 7], promoted[days.astype(int)]])
