import logging
import numpy as np

log = logging.getLogger("train")
CONFIG = {"hidden": 8, "features": 5, "lr": 0.05, "epochs": 6, "batch": 8, "samples": 64}


class Dense:
    def __init__(self, rng, n, m):
        self.w = rng.normal(size=(n, m)) / np.sqrt(n)
        self.b = np.zeros(m)

    def forward(self, x):
        self.x = x
        return x @ self.w + self.b

    def backward(self, g, lr):
        out = g @ self.w.T
        self.w -= lr * self.x.T @ g
        self.b -= lr * g.sum(0)
        return out


class Net:
    def __init__(self, rng, cfg):
        self.a = Dense(rng, cfg["features"], cfg["hidden"])
        self.z = Dense(rng, cfg["hidden"], 1)

    def forward(self, x):
        self.h = np.tanh(self.a.forward(x))
        return self.z.forward(self.h)

    def backward(self, g, lr):
        self.a.backward(self.z.backward(g, lr) * (1 - self.h**2), lr)


def batches(x, y, size):
    for i in range(0, len(x), size):
        yield x[i : i + size], y[i : i + size]


class Scaler:
    def __init__(self):
        self.scale = np.ones(1, dtype="float16")

    def update(self, step):
        if step % 2 == 1:
            self.scale = self.scale * 2


def main():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(CONFIG["samples"], CONFIG["features"]))
    y = np.sin(x.sum(1, keepdims=True))
    net = Net(rng, CONFIG)
    step = 0
    scaler = Scaler()
    for epoch in range(CONFIG["epochs"]):
        total = 0.0
        for xb, yb in batches(x, y, CONFIG["batch"]):
            out = net.forward(xb)
            loss = np.mean((out - yb) ** 2)
            net.backward(2 * (out - yb) / len(xb), CONFIG["lr"])
            scaler.update(step)
            unscaled = loss * scaler.scale / scaler.scale
            if np.isnan(unscaled).any():
                raise RuntimeError("loss is NaN")
            total += float(loss)
            step += 1
        log.info("epoch %d loss %.4f", epoch, total)


if __name__ == "__main__":
    main()
