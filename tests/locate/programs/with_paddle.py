import faults
import paddle
from paddle import nn


class Net(nn.Layer):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Linear(8, 16), nn.BatchNorm1D(16), nn.GELU(), nn.Dropout(0.2))
        self.narrow = nn.Linear(16, 5)
        self.head = nn.Linear(5, 3)

    def forward(self, x):
        x = self.stem(x)  # paddle-gelu: forward value 1
        x = self.narrow(x)  # paddle-weights: backward value 1
        gate = paddle.tanh(x)  # paddle-gradient: backward value 1
        return self.head(x * gate + x * x)


net = Net()
x, y = paddle.randn([32, 8]), paddle.randint(0, 3, [32])
optimizer = paddle.optimizer.Adam(0.02, parameters=net.parameters())
for step in range(6):
    loss = nn.functional.cross_entropy(net(x), y)
    loss.backward()
    optimizer.step()  # paddle-step: forward value 2
    optimizer.clear_grad()
    print(step, f"{float(loss):.5f}")


def double(x):
    return paddle.abs(x) * 2


print(f"{float(paddle.jit.to_static(double)(x).sum()):.4f}")
