"""PyTorch's side of the tasks."""

from __future__ import annotations

import contextlib
import importlib
import socket
import warnings
from typing import Any, Callable

from gpuconform_loops import Array


class Torch:
    def __init__(self) -> None:
        self.torch = importlib.import_module("torch")
        with warnings.catch_warnings(record=True) as self.complaints:
            self.on_gpu = self.torch.cuda.is_available()
        self.distributed: Any = None

    def devices(self) -> list[Any]:
        return [f"cuda:{i}" for i in range(self.torch.cuda.device_count())] if self.on_gpu else ["cpu"]

    def facts(self) -> dict[str, Any]:
        facts = {"version": str(self.torch.__version__), "backend": "cuda" if self.on_gpu else "cpu"}
        built: dict[str, Any] = {}
        if self.torch.version.cuda:
            built["built_for"] = {"cuda": self.torch.version.cuda}
            with contextlib.suppress(AttributeError):
                built["archs"] = self.torch._C._cuda_getArchFlags().split()
                built["built_for"]["cudnn"] = ".".join(map(str, self.torch._C._cudnn.getCompileVersion()))
        if self.complaints and not self.on_gpu:
            facts["remark"] = str(self.complaints[0].message)[:300]
        return {**facts, **built}

    def array(self, values: list[float], shape: list[int], device: Any, dtype: str = "float64") -> Array:
        return self.torch.tensor(values, dtype=getattr(self.torch, dtype), device=device).reshape(shape)

    def values(self, array: Array) -> list[float]:
        return list(array.flatten().tolist())

    def product(self, a: Array, b: Array, highest: bool) -> Array:
        as_set = self.torch.get_float32_matmul_precision()
        self.torch.set_float32_matmul_precision("highest" if highest else as_set)
        product = a @ b
        self.torch.set_float32_matmul_precision(as_set)  # later checks share this Python
        return product

    def gradient_of(self, loss: Callable[..., Array]) -> Callable[..., list[Array]]:
        def gradient(variables: list[Array], constants: dict[str, Array]) -> list[Array]:
            variables = [variable.detach().requires_grad_() for variable in variables]
            result = self.torch.autograd.grad(loss(self.torch, variables, constants), variables)
            if self.on_gpu:
                self.torch.cuda.synchronize(variables[0].device)
            return list(result)

        return gradient

    def total(self, parts: list[Array]) -> list[Array]:
        """The sum of one flat array from each device of every process, as each local device holds it."""
        if self.distributed:
            self.distributed.all_reduce(parts[0])
            return parts
        if len(parts) == 1:
            return [parts[0] + 0]
        between_gpus = importlib.import_module("torch.cuda.comm")
        return list(between_gpus.broadcast(between_gpus.reduce_add(parts, 0), range(len(parts))))

    def join(self, address: str, port: int, rank: int, ranks: int) -> int:
        self.distributed = importlib.import_module("torch.distributed")
        options: dict[str, Any] = {}
        # Left to itself, the store listens on every interface.
        if rank == 0 and address == "127.0.0.1" and self.torch.__version__ >= "2.1":
            options["master_listen_fd"] = socket.create_server((address, port)).detach()
        store = self.distributed.TCPStore(address, port, ranks, rank == 0, **options)
        backend = "nccl" if self.on_gpu else "gloo"
        self.distributed.init_process_group(backend, store=store, rank=rank, world_size=ranks)
        return int(self.distributed.get_world_size())
