import faults
import tensorflow as tf

layers = tf.keras.layers
model = tf.keras.Sequential([layers.Dense(16, activation="relu"), layers.Dropout(0.2), layers.Dense(4)])
optimizer = tf.keras.optimizers.Adam(0.02)
x = tf.random.normal([32, 8])


@tf.function
def wave(x):
    return tf.reduce_sum(tf.sin(model(x)), axis=0)


for step in range(4):
    with tf.GradientTape() as tape:
        hidden = model(x, training=True)
        gate = tf.tanh(hidden)  # tensorflow-gradient: backward value 1
        loss = tf.reduce_mean(tf.nn.softplus(hidden * gate))  # tensorflow-value: forward value 1
    gradients = tape.gradient(loss, model.trainable_variables)
    optimizer.apply_gradients(zip(gradients, model.trainable_variables))
    print(step, f"{float(loss):.5f}")
print(wave(x).numpy().max())  # tensorflow-compiled: forward value 1
