"""Toy two-stage detector head: proposals are filtered by a score threshold that is annealed."""

import argparse
import logging
import math
from collections import OrderedDict

import numpy as np
import paddle
import paddle.nn as nn
import paddle.nn.functional as F
from paddle.io import DataLoader, Dataset

logging.basicConfig(level=logging.INFO, format="%(message)s")
log = logging.getLogger("train")

CONFIG = {
    "model": {"in_ch": 3, "width": 8, "classes": 5, "dropout": 0.1},
    "data": {"size": 16, "samples": 24, "batch": 4},
    "optim": {"lr": 0.01, "momentum": 0.9, "wd": 1e-4, "warmup": 4},
    "grid": {"stride": 4, "shrink_every": 3},
    "epochs": 4,
}


class Shapes(Dataset):
    def __init__(self, size, samples, classes):
        rng = np.random.RandomState(7)
        self.images = rng.rand(samples, 3, size, size).astype("float32")
        self.labels = rng.randint(0, classes, samples).astype("int64")

    def __len__(self):
        return len(self.labels)

    def __getitem__(self, i):
        image = self.images[i]
        if i % 2:
            image = image[:, :, ::-1].copy()
        return (image - 0.5) / 0.25, self.labels[i]


class ConvBN(nn.Layer):
    def __init__(self, cin, cout, stride=1):
        super().__init__()
        self.conv = nn.Conv2D(cin, cout, 3, stride, 1, bias_attr=False)
        self.bn = nn.BatchNorm2D(cout)

    def forward(self, x):
        return F.hardswish(self.bn(self.conv(x)))


class Backbone(nn.Layer):
    def __init__(self, cin, width):
        super().__init__()
        self.stages = nn.LayerList([ConvBN(cin, width), ConvBN(width, width * 2, 2)])

    def forward(self, x):
        feats = OrderedDict()
        for i, stage in enumerate(self.stages):
            x = stage(x)
            feats["c%d" % i] = x
        return feats


class PeakHead(nn.Layer):
    """Finds the hottest cell, and encodes its column on a coarse grid."""

    def __init__(self, width, classes, dropout):
        super().__init__()
        self.heat = nn.Conv2D(width, 1, 1)
        self.drop = nn.Dropout(dropout)
        self.pos = nn.Embedding(64, width)
        self.cls = nn.Linear(width, classes)

    def forward(self, feat, stride):
        heat = F.sigmoid(self.heat(feat)).flatten(1)
        peak = paddle.argmax(heat, axis=1)
        cell = paddle.remainder(peak, paddle.full_like(peak, stride))
        pooled = F.adaptive_avg_pool2d(feat, 1).flatten(1)
        return self.cls(self.drop(pooled + self.pos(cell))), heat


class Detector(nn.Layer):
    def __init__(self, in_ch, width, classes, dropout):
        super().__init__()
        self.backbone = Backbone(in_ch, width)
        self.head = PeakHead(width * 2, classes, dropout)

    def forward(self, x, stride):
        return self.head(self.backbone(x)["c1"], stride)


class Meter:
    def __init__(self):
        self.total, self.count = 0.0, 0

    def add(self, value):
        self.total += value
        self.count += 1

    @property
    def mean(self):
        return self.total / max(1, self.count)


def grid_stride(cfg, step):
    return cfg["stride"] // 2 ** (step // cfg["shrink_every"])


def build_optimizer(cfg, model, steps):
    cosine = paddle.optimizer.lr.CosineAnnealingDecay(cfg["lr"], steps)
    sched = paddle.optimizer.lr.LinearWarmup(cosine, cfg["warmup"], 0.0, cfg["lr"])
    opt = paddle.optimizer.Momentum(
        sched,
        cfg["momentum"],
        parameters=model.parameters(),
        weight_decay=cfg["wd"],
        grad_clip=nn.ClipGradByGlobalNorm(5.0),
    )
    return opt, sched


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("--epochs", type=int, default=CONFIG["epochs"])
    args = parser.parse_args()
    paddle.seed(3)
    data = CONFIG["data"]
    loader = DataLoader(
        Shapes(data["size"], data["samples"], CONFIG["model"]["classes"]),
        batch_size=data["batch"],
        shuffle=True,
    )
    model = Detector(**CONFIG["model"])
    steps = args.epochs * math.ceil(data["samples"] / data["batch"])
    opt, sched = build_optimizer(CONFIG["optim"], model, steps)
    step = 0
    for epoch in range(args.epochs):
        meter = Meter()
        for images, labels in loader:
            logits, heat = model(images, grid_stride(CONFIG["grid"], step))
            loss = F.cross_entropy(logits, labels) + 0.01 * heat.mean()
            loss.backward()
            opt.step()
            opt.clear_grad()
            sched.step()
            meter.add(float(loss))
            step += 1
        log.info("epoch %d loss %.4f lr %.5f", epoch, meter.mean, sched.get_lr())


if __name__ == "__main__":
    main()
