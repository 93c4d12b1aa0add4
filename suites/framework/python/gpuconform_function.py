"""The user's own function: its value and gradient, on a given device and in a given precision."""

from __future__ import annotations

import contextlib
import functools
import importlib
import importlib.machinery
import importlib.util
import os
import sys
import threading
import time
import traceback
from typing import Any, Callable, Iterator

from gpuconform_loops import Array

MOST_ELEMENTS = 1 << 26


class TorchFunction:
    def __init__(self, function: Any, inputs: Any) -> None:
        self.torch = importlib.import_module("torch")
        self.tree = importlib.import_module("torch.utils._pytree")
        self.function, self.inputs = function, inputs
        self.constants: list[Array] = []
        if isinstance(function, self.torch.nn.Module):  # its parameters must move and be differentiated too
            state = {**dict(function.named_parameters()), **dict(function.named_buffers())}
            self.constants = [*function.buffers()]
            self.function = functools.partial(self.torch.func.functional_call, function)
            self.inputs = (state, *inputs), {}

    def flatten(self, tree: Any) -> tuple[list[Any], Callable[[list[Any]], Any]]:
        leaves, shape = self.tree.tree_flatten(tree)
        return leaves, lambda others: self.tree.tree_unflatten(others, shape)

    def is_array(self, leaf: Any) -> bool:
        return self.torch.is_tensor(leaf) or hasattr(leaf, "__array_interface__")

    def epsilon(self, array: Array) -> float:
        array = self.torch.as_tensor(array)
        inexact = array.is_floating_point() or array.is_complex()
        return float(self.torch.finfo(array.dtype).eps) if inexact else 0.0

    def on_host(self, array: Array) -> Array:
        array = self.torch.as_tensor(array).detach().cpu().resolve_conj().resolve_neg()
        return array.to(self.torch.complex128 if array.is_complex() else self.torch.float64).numpy()

    def placed(self, values: Array, like: Array, device: str, wide: bool) -> Array:
        like = self.torch.as_tensor(like)
        if not self.epsilon(like):
            return like.to(device, copy=True)
        array = self.torch.as_tensor(values, device=device)
        if wide:
            return array.clone()
        return self.torch.empty_like(like, device=device).copy_(array)  # with its order in memory

    @contextlib.contextmanager
    def settings(self, device: str, precision: str) -> Iterator[None]:
        torch, cudnn = self.torch, self.torch.backends.cudnn
        with contextlib.ExitStack() as undo:
            if precision == "float64":
                undo.callback(torch.set_default_dtype, torch.get_default_dtype())
                torch.set_default_dtype(torch.float64)
            if precision == "highest" or device == "cpu":
                undo.callback(torch.set_float32_matmul_precision, torch.get_float32_matmul_precision())
                undo.callback(setattr, cudnn, "allow_tf32", cudnn.allow_tf32)
                torch.set_float32_matmul_precision("highest")
                cudnn.allow_tf32 = False
            with torch.device(device):
                yield

    def both_ways(self, function: Any, variables: list[Array], weigh: Any) -> tuple[list[Array], list[Array]]:
        variables = [variable.detach().requires_grad_() for variable in variables]
        values = function(*(variable.clone() for variable in variables))  # which it may change in place
        gradients = [None] * len(variables)
        places = [place for place, value in enumerate(values) if value.requires_grad]
        if places:
            weights = [weigh(place, values[place]) for place in places]
            gradients = self.torch.autograd.grad(
                [values[place] for place in places], variables, weights, allow_unused=True
            )
        if self.torch.cuda.is_initialized():
            self.torch.cuda.synchronize()
        return values, [self.torch.zeros_like(v) if g is None else g for v, g in zip(variables, gradients)]


class JaxFunction:
    def __init__(self, function: Any, inputs: Any) -> None:
        self.jax, self.np = importlib.import_module("jax"), importlib.import_module("numpy")
        self.function, self.inputs = function, inputs
        self.constants: list[Array] = []
        self.canonical = self.jax.dtypes.canonicalize_dtype

    def flatten(self, tree: Any) -> tuple[list[Any], Callable[[list[Any]], Any]]:
        leaves, shape = self.jax.tree_util.tree_flatten(tree)
        return leaves, shape.unflatten

    def is_array(self, leaf: Any) -> bool:
        return isinstance(leaf, (self.jax.Array, self.np.ndarray))

    def epsilon(self, array: Array) -> float:
        xp = self.jax.numpy
        return (
            float(xp.finfo(self.canonical(array.dtype)).eps)
            if xp.issubdtype(array.dtype, xp.inexact)
            else 0.0
        )

    def on_host(self, array: Array) -> Array:
        return self.np.asarray(array, complex if self.jax.numpy.iscomplexobj(array) else float)

    def placed(self, values: Array, like: Array, device: str, wide: bool) -> Array:
        if self.epsilon(like):
            like = values if wide else values.astype(self.canonical(like.dtype))
        return self.jax.device_put(like, self.jax.devices(device)[0])

    @contextlib.contextmanager
    def settings(self, device: str, precision: str) -> Iterator[None]:
        jax = self.jax
        with contextlib.ExitStack() as undo:
            if precision == "float64":
                undo.callback(jax.config.update, "jax_enable_x64", jax.config.jax_enable_x64)
                jax.config.update("jax_enable_x64", True)
            if precision == "highest":
                undo.enter_context(jax.default_matmul_precision("highest"))
            with jax.default_device(jax.devices(device)[0]):
                yield

    def both_ways(self, function: Any, variables: list[Array], weigh: Any) -> tuple[list[Array], list[Array]]:
        values, backward = self.jax.vjp(function, *variables)
        weights = [
            weigh(place, value) if self.epsilon(value) else self.np.zeros(value.shape, self.jax.dtypes.float0)
            for place, value in enumerate(values)
        ]
        return values, list(self.jax.block_until_ready((values, backward(weights)))[1])


loaded: list[TorchFunction | JaxFunction] = []


@contextlib.contextmanager
def watched(limit_s: float) -> Iterator[None]:
    """Prints where it stands shortly before it is taken for hung."""
    main = threading.get_ident()
    timer = threading.Timer(0.9 * limit_s, lambda: traceback.print_stack(sys._current_frames()[main]))
    timer.daemon = True
    timer.start()
    try:
        yield
    finally:
        timer.cancel()


def framework_of(module: Any, inputs: Any) -> str:
    """By its arrays, or else by what the file imports."""
    names = [name for name in ("torch", "jax") if name in sys.modules]
    sides = [(TorchFunction if name == "torch" else JaxFunction)(None, None) for name in names]
    for things in ([leaf for side in sides for leaf in side.flatten(inputs)[0]], vars(module).values()):
        homes = {getattr(thing, "__name__", type(thing).__module__).split(".")[0] for thing in things}
        found = {"jax" if home == "jaxlib" else home for home in homes} & set(names)
        if len(found) == 1:
            return found.pop()
    if len(names) != 1:
        raise TypeError("the inputs must be JAX arrays or PyTorch tensors")
    return names[0]


def load(path: str, name: str, ordinary: bool, limit_s: float) -> str:
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    loader = importlib.machinery.SourceFileLoader("gpuconform_users_file", path)
    module = importlib.util.module_from_spec(importlib.machinery.ModuleSpec(loader.name, loader, origin=path))
    module.__file__ = path
    sys.modules[loader.name] = module
    with watched(limit_s):
        loader.exec_module(module)
        if not callable(getattr(module, name, None)):
            raise NameError(f"the file has no function {name}")
        function, inputs = (
            getattr(module, name),
            vars(module).get(f"{name}_inputs", vars(module).get("inputs")),
        )
        if inputs is None:
            raise NameError(f"the file must give the function's arguments as {name}_inputs or inputs")
        inputs = inputs() if callable(inputs) else inputs
    framework = framework_of(module, inputs)
    if ordinary:
        np = importlib.import_module("numpy")
        xp = importlib.import_module("torch" if framework == "torch" else "jax.numpy")
        function = lambda a, b: xp.tanh(a * b).sum(0)  # noqa: E731
        inputs = tuple(np.random.default_rng(1).standard_normal((2, 64, 64), np.float32))
    if isinstance(inputs, dict):
        inputs = (), inputs
    else:
        inputs = tuple(inputs) if isinstance(inputs, (tuple, list)) else (inputs,), {}
    loaded[:] = [TorchFunction(function, inputs) if framework == "torch" else JaxFunction(function, inputs)]
    return framework


def widened(span: list[Array], numbers: Array) -> list[Array]:
    """The least and the greatest that each number has been. It is one array while they are the same."""
    np = importlib.import_module("numpy")
    if not span or (len(span) == 1 and np.array_equal(span[0], numbers, equal_nan=True)):
        return [numbers]
    return [np.minimum(span[0], numbers), np.maximum(span[-1], numbers)]


def evaluate(
    device: str, precision: str, nudge: int, calls: int, file: str, limit_s: float
) -> dict[str, Any]:
    """The gradient is that of a fixed sum of all the values, with signs."""
    side, np, wide = loaded[0], importlib.import_module("numpy"), precision == "float64"
    given, rebuild = side.flatten(side.inputs)
    epsilons = [side.epsilon(leaf) if side.is_array(leaf) else 0.0 for leaf in given]
    places = [i for i, leaf in enumerate(given) if epsilons[i] and not any(leaf is c for c in side.constants)]

    def placed(place: int) -> Any:
        leaf = given[place]
        if not epsilons[place]:
            return side.placed(None, leaf, device, wide) if side.is_array(leaf) else leaf
        values = side.on_host(leaf)
        steps = np.random.default_rng([nudge, place]).integers(-1, 2, values.shape) if nudge else 0
        return side.placed(np.asarray(values * (1 + epsilons[place] * steps)), leaf, device, wide)

    def function(*variables: Array) -> list[Array]:
        changed = dict(zip(places, variables))
        positional, named = rebuild([changed.get(place, leaf) for place, leaf in enumerate(leaves)])
        return [
            leaf for leaf in side.flatten(side.function(*positional, **named))[0] if hasattr(leaf, "dtype")
        ]

    weights: dict[int, Array] = {}

    def weigh(place: int, value: Array) -> Array:
        if place not in weights:
            signs = (
                np.random.default_rng(place).choice([1.0, -1.0], tuple(value.shape)) if value.shape else 1.0
            )
            weights[place] = side.placed(np.asarray(signs), value, device, False)
        return weights[place]

    seconds = []
    span: list[Array] = []
    with watched(limit_s), side.settings(device, precision):
        for _ in range(calls):
            leaves = [placed(place) for place in range(len(given))]
            before = time.perf_counter()
            values, gradients = side.both_ways(function, [leaves[place] for place in places], weigh)
            seconds.append(time.perf_counter() - before)
            if not values:
                raise TypeError("the function returns no array")
            arrays = [*values, *gradients]
            numbers = [side.on_host(array).ravel().view(float) for array in arrays]
            if sum(part.size for part in numbers) > MOST_ELEMENTS:
                raise ValueError(f"values and gradients have more than the limit of {MOST_ELEMENTS} numbers")
            span = widened(span, np.concatenate(numbers))
        names = [f"value {place}" for place in range(len(values))]
        names += [f"the gradient of input {place}" for place in places]
        outputs = [
            {
                "name": name,
                "count": part.size,
                "is_gradient": i >= len(values),
                "epsilon": side.epsilon(array),
            }
            for i, (name, array, part) in enumerate(zip(names, arrays, numbers))
        ]
    with open(file, "wb") as elements:
        for bound in span:
            elements.write(bound.tobytes())
    axes = [length for place in places for length in given[place].shape]
    return {"outputs": outputs, "seconds": seconds, "longest_axis": max(axes, default=1)}
