from concurrent.futures import ThreadPoolExecutor

import numpy as np
import openvino
from openvino import opset15

from baselines.inference.openvino_runner import OpenVinoRunner

SHAPE = (256, 256)


def make_product_runner():
    left, right = (opset15.parameter(SHAPE, np.float32) for _ in range(2))
    model = openvino.Model([opset15.matmul(left, right, False, False)], [left, right])
    return OpenVinoRunner(model, max_concurrent_calls=2)


def test_products_have_float32_precision():
    left, right = np.random.default_rng(0).random((2, *SHAPE), np.float32)
    np.testing.assert_allclose(make_product_runner()(left, right)[0], left.astype(float) @ right, rtol=1e-5)


def test_concurrent_calls_get_their_own_outputs():
    inputs, identity = [np.full(SHAPE, value, np.float32) for value in range(32)], np.eye(SHAPE[0], dtype=np.float32)
    with ThreadPoolExecutor(4) as pool:
        outputs = [output for (output,) in pool.map(make_product_runner(), inputs, [identity] * len(inputs))]
    np.testing.assert_array_equal(outputs, inputs)
