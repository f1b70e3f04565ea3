import faults
import jax
import jax.numpy as jnp

first, second, third = jax.random.split(jax.random.PRNGKey(0), 3)
weights = {"in": jax.random.normal(first, (8, 16)), "out": jax.random.normal(second, (16,))}
x = jax.random.normal(third, (32, 8))


def loss_of(weights, x):
    hidden = x @ weights["in"]
    gate = jnp.tanh(hidden)  # jax-gradient: backward value 1
    return jax.nn.softplus((hidden * gate) @ weights["out"]).mean()  # jax-value: forward value 1


@jax.jit
def wave(x):
    return jnp.sin(x).sum(axis=0)


for step in range(4):
    loss, gradients = jax.value_and_grad(loss_of)(weights, x)
    weights = jax.tree_util.tree_map(lambda old, slope: old - 0.1 * slope, weights, gradients)
    print(step, f"{loss:.5f}")
print(wave(weights["in"]).max())  # jax-compiled: forward value 1
print(jax.vmap(lambda row: jnp.cumsum(row * 2))(x).sum(), jax.hessian(lambda v: (v**3).sum())(x[0]).sum())
