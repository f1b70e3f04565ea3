"""A compiled function that goes wrong in the stage of the compiler that the argument names."""

import sys

import torch

STAGE = sys.argv[1]


def shift(x):
    """AOTAutograd traces this operator's body, and Dynamo does not."""
    if STAGE == "AOTAutograd":
        return x + (type(x) is not torch.Tensor)
    return x + (STAGE == "dynamic shapes" and isinstance(x.shape[0], torch.SymInt))


library = torch.library.Library("planted", "DEF")
library.define("shift(Tensor x) -> Tensor")
library.impl("shift", shift, "CompositeImplicitAutograd")
if STAGE == "Inductor":
    import torch._inductor.config

    torch._inductor.config.cpp.inject_relu_bug_TESTING_ONLY = "accuracy"


# Inductor takes far longer than the rest, so only the runs that are about it have it.
@torch.compile(backend="inductor" if STAGE in ("Inductor", "none") else "aot_eager")
def step(x):
    y = torch.ops.planted.shift(torch.relu(x))
    if STAGE == "Dynamo" and torch.compiler.is_compiling():
        y = y * 2
    return y.softmax(0) + y


for size in (4, 6):
    print(step(torch.randn(size)))
