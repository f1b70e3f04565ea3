import paddle

paddle.to_tensor([-(2**31)], "int32") // paddle.to_tensor([-1], "int32")
