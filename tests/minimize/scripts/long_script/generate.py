"""Prints a script of over 2,000 lines: a feature store in which one stage of 110 is wrong."""

HEAD = """
import argparse
import numpy as np

STAGES = []


def stage(cls):
    STAGES.append(cls())
    return cls

"""
STAGE = '''
@stage
class Stage{n}:
    """Derives feature {n} from feature {parent}."""

    window = {window}

    def check(self, column):
        if not np.isfinite(column).all():
            raise ValueError("stage {n} got a bad value")
        return column

    def derive(self, column):
        return {formula}

    def run(self, store, log):
        store["f{n}"] = self.derive(self.check(store["f{parent}"]))
        log.append(("f{n}", float(store["f{n}"].mean())))

'''
FORMULAS = [
    "np.tanh(column) * self.window",
    "np.roll(column, self.window) - column.mean()",
    "np.convolve(column, np.ones(self.window) / self.window, mode='same')",
    "np.cumsum(column) / (1 + np.arange(len(column)))",
    "np.where(column > 0, column, column / self.window)",
]
WRONG = "np.diff(column, n=self.window)"
JOIN = "column * store_weights"
TAIL = """
def main():
    global store_weights
    parser = argparse.ArgumentParser()
    parser.add_argument("--rows", type=int, default=500)
    rows = parser.parse_args().rows
    rng = np.random.default_rng(1)
    store, log = {"f0": rng.normal(size=rows)}, []
    store_weights = rng.uniform(size=rows)
    for step in STAGES:
        step.run(store, log)
    print(sorted(log, key=lambda it: it[1])[-3:])


main()
"""

print(HEAD)
for n in range(1, 111):
    formula = {67: WRONG, 95: JOIN}.get(n, FORMULAS[n % len(FORMULAS)])
    print(STAGE.format(n=n, parent=max(n - 7, 0), window=2 + n % 4, formula=formula))
print(TAIL)
