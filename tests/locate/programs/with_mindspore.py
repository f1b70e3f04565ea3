import faults
import mindspore as ms
import numpy as np
from mindspore import nn, ops


class Net(nn.Cell):
    def __init__(self):
        super().__init__()
        self.first = nn.Dense(8, 16)
        self.second = nn.Dense(16, 1)

    def construct(self, x):
        hidden = self.first(x)
        gate = ops.tanh(hidden)  # mindspore-gradient: backward value 1
        return ops.sigmoid(self.second(hidden * gate))  # mindspore-value: forward value 1


def loss_of(x):
    return (net(x) ** 2).mean()


net = Net()
optimizer = nn.Adam(net.trainable_params(), 0.02)
x = ms.Tensor(np.random.randn(32, 8).astype("float32"))
with_gradients = ms.value_and_grad(loss_of, None, optimizer.parameters)
for step in range(4):
    loss, gradients = with_gradients(x)
    optimizer(gradients)
    print(step, f"{float(loss):.5f}")
