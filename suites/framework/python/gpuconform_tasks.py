"""What gpuconform can ask for. Arrays travel as flat lists, row by row."""

from __future__ import annotations

import functools
import importlib
import socket
import time
from typing import Any

import gpuconform_environment
import gpuconform_function
import gpuconform_loops
from gpuconform_jax import Jax
from gpuconform_loops import Array
from gpuconform_torch import Torch

describe = gpuconform_environment.describe
load_function = gpuconform_function.load
evaluate = gpuconform_function.evaluate


@functools.lru_cache(maxsize=None)
def started(framework: str) -> Jax | Torch:
    return Jax() if framework == "jax" else Torch()


def start(framework: str) -> dict[str, Any]:
    if framework == "tensorflow":
        facts = gpuconform_environment.tensorflow_facts()
    else:
        side = started(framework)
        facts = {**side.facts(), "devices": len(side.devices()), **gpuconform_environment.ptxas_of(framework)}
    facts["name"] = framework
    return {"frameworks": [facts], "libraries": gpuconform_environment.loaded_libraries(framework)}


def start_tensorflow() -> bool:
    """It is only ever a neighbour of the others. Returns whether it is installed."""
    if not gpuconform_environment.is_installed("tensorflow"):
        return False
    tf = importlib.import_module("tensorflow")
    for device in tf.config.list_logical_devices():
        with tf.device(device.name):
            tf.reduce_sum(tf.ones([8, 8]) @ tf.ones([8, 8])).numpy()
    return True


def squares(framework: str, values: list[float]) -> list[list[float]]:
    side = started(framework)
    arrays = [side.array(values, [-1], device) for device in side.devices()]
    return [side.values(array * array) for array in arrays]


def product(framework: str, a: list[float], b: list[float], n: int, highest: bool) -> list[float]:
    side = started(framework)
    left, right = (side.array(values, [n, n], side.devices()[0], "float32") for values in (a, b))
    return side.values(side.product(left, right, highest))


def total(framework: str, parts: list[list[float]]) -> list[list[float]]:
    side = started(framework)
    arrays = [side.array(part, [-1], device) for part, device in zip(parts, side.devices())]
    return [side.values(array) for array in side.total(arrays)]


def gradient(framework: str, problem: dict[str, Any], device: int, calls: int) -> dict[str, Any]:
    side, n = started(framework), problem["n"]

    def array(values: list[float], *shape: int) -> Array:
        return side.array(values, list(shape), side.devices()[device])

    constants = {"identity": array([float(i % (n + 1) == 0) for i in range(n * n)], n, n)}
    variables = [array(problem["start"], -1, n, n)]
    if problem["layers"]:
        constants.update(start=variables.pop(), inputs=array(problem["inputs"], -1, n, n))
        for weights, bias in problem["layers"]:
            variables += [array(weights, -1, len(bias)), array(bias, -1)]

    def loss(xp: Any, *arrays: Any) -> Array:
        return gpuconform_loops.loss(xp, problem["loop"], problem["steps"], *arrays)

    function = side.gradient_of(loss)
    seconds, gradients = [], []
    for _ in range(calls):
        before = time.perf_counter()
        gradients.append(function(variables, constants))
        seconds.append(time.perf_counter() - before)
    return {
        "seconds": seconds,
        "gradients": [[x for part in parts for x in side.values(part)] for parts in gradients],
    }


def run_script(script: str, file: str) -> bool:
    started.cache_clear()  # a script may turn JAX's float64 off, so later tasks must set it again
    names: dict[str, Any] = {}
    exec(script, names)
    with open(file, "wb") as values:
        values.writelines(output.tobytes() for output in names["outputs"])
    if "jax" in names:  # no script's code is wanted again
        names["jax"].clear_caches()
    return True


def free_port(address: str) -> int:
    family = socket.AF_INET6 if ":" in address else socket.AF_INET
    with socket.socket(family) as trial:
        trial.bind((address if address == "127.0.0.1" else "", 0))
        return int(trial.getsockname()[1])


def join(framework: str, address: str, port: int, rank: int, ranks: int) -> int:
    return started(framework).join(address, port, rank, ranks)
