import faults
import torch
from torch import nn
from torch.utils.data import DataLoader, TensorDataset


class Net(nn.Module):
    def __init__(self):
        super().__init__()
        self.stem = nn.Sequential(nn.Linear(8, 16), nn.BatchNorm1d(16), nn.ReLU(inplace=True))
        self.mix = nn.TransformerEncoderLayer(16, 2, 32, activation=nn.GELU(), batch_first=True)
        self.narrow = nn.Linear(16, 5)
        self.head = nn.Linear(5, 3)

    def forward(self, x):
        x = self.stem(x)  # torch-statistics: forward value 1
        x = self.mix(x[None])[0]  # torch-gelu: forward value 1  # torch-dropout: forward value 1
        x = self.narrow(x)
        gate = torch.tanh(x)  # torch-gradient: backward value 1
        x += 1
        return self.head(x * gate + x * x)  # torch-weights: backward value 1


net = Net()
loader = DataLoader(TensorDataset(torch.randn(48, 8), torch.randint(3, (48,))), 16, shuffle=True)
optimizer = torch.optim.Adam(net.parameters(), lr=0.02)
schedule = torch.optim.lr_scheduler.StepLR(optimizer, 1, 0.9)
for epoch in range(3):
    for step, (x, y) in enumerate(loader):
        loss = nn.functional.cross_entropy(net(x), y)
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 0.1)  # torch-clip: forward value 1
        optimizer.step()  # torch-step: forward value 1
    schedule.step()  # torch-schedule: forward value 2
    print(epoch, f"{loss.item():.5f}")


def double(x):
    return x.relu() * 2


print(torch.compile(double, backend="eager", fullgraph=True)(x).sum(), torch.jit.script(double)(x).sum())
