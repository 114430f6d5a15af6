"""Builds the Rust programs of ../src, and calls kernels in them."""

import math
import os
import platform
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .elements import DTYPES, ELEMS
from .kernel import Function, listed

TARGET = Path(os.environ["CARGO_TARGET_DIR"])
WORK = TARGET / "onnx"
KERNELS = WORK / "kernels"


@dataclass(frozen=True)
class BackEnd:
    name: str
    # Whether its kernels go through `kernel!` and rustc, and not `Program::parse`.
    is_built: bool
    variables: dict[str, str]


def available() -> list[BackEnd]:
    """Every back end, with each instruction set that it can run on this processor."""
    from numpy._core._multiarray_umath import __cpu_features__ as features

    is_x86 = platform.machine() in ("x86_64", "AMD64")
    needs = {"avx512": "AVX512_SKX", "avx2": "AVX2", "sse2": "SSE2", "neon": "ASIMD"}
    native = [isa for isa, feature in needs.items() if features.get(feature)] or ["portable"]
    sets = {
        "rust": native,
        "jit": [isa for isa in native if isa not in ("avx512", "portable")],
        "interp": sorted({native[0], "portable", "avx512" if is_x86 else "portable"}),
    }
    on_cpu = [
        BackEnd(f"{name}-{isa}", name == "rust", {"MOROK_BACKEND": name, "MOROK_ISA": isa})
        for name, isas in sets.items()
        for isa in isas
    ]
    return [*on_cpu, BackEnd("gpu-simulator", True, {"MOROK_OFFLOAD": "simulator"})]


def cargo(*arguments: str, **variables: str) -> None:
    manifest = Path(__file__).parent.parent / "Cargo.toml"
    command = ["cargo", arguments[0], "--quiet", "--manifest-path", str(manifest), *arguments[1:]]
    subprocess.run(command, env=os.environ | variables, check=True)


def build_parser(functions: Sequence[Function]) -> Path:
    """The program that parses these kernels."""
    KERNELS.mkdir(parents=True, exist_ok=True)
    for function in functions:
        (KERNELS / f"{function.name}.rs").write_text(function.text)
    cargo("build", "--bin", "parsed")
    return TARGET / "debug/parsed"


def build_with(functions: Sequence[Function]) -> Path:
    """A program that holds these kernels. It replaces the one before."""

    def arm(function: Function) -> str:
        inputs = [f"x{at}" for at in range(len(function.parameters))]
        patterns = (f"Value::{elem.capitalize()}({x})" for x, elem in zip(inputs, function.parameters))
        results = ["y"] if function.results == 1 else [f"y.{at}" for at in range(function.results)]
        call = f"{function.name}({listed(inputs)}).map(|y| vec![{listed(f'{y}.into()' for y in results)}])"
        return f'        ("{function.name}", [{listed(patterns)}]) => {call},\n'

    source = WORK / "built.rs"
    source.write_text(
        f"morok::kernel! {{\n{''.join(function.text for function in functions)}}}\n\n"
        "fn call(name: &str, inputs: &[Value]) -> Outcome<Vec<Value>> {\n"
        f"    Ok(match (name, inputs) {{\n{''.join(map(arm, functions))}"
        '        _ => return Err("no kernel has this name and these parameters".into()),\n'
        "    }?)\n}\n"
    )
    cargo(
        "rustc",
        "--bin",
        "built",
        "--features",
        "built",
        "--",
        "-Cdebuginfo=0",
        MOROK_ONNX_KERNELS=str(source),
    )
    return TARGET / "debug/built"


class CallFailed(Exception):
    """A kernel gave an error, or its process died."""


class Server:
    """A process that calls kernels on one back end. It starts again after a crash."""

    def __init__(self, program: Path, back_end: BackEnd) -> None:
        self.program = program
        choices = ("MOROK_BACKEND", "MOROK_ISA", "MOROK_OFFLOAD")
        self.variables = {key: value for key, value in os.environ.items() if key not in choices}
        self.variables |= back_end.variables
        self.process = self.start()

    def start(self) -> subprocess.Popen[bytes]:
        pipe = subprocess.PIPE
        return subprocess.Popen([self.program], stdin=pipe, stdout=pipe, env=self.variables, cwd=KERNELS)

    def close(self) -> int:
        self.process.communicate()
        return self.process.returncode

    def call(self, function: Function, inputs: Sequence[np.ndarray]) -> list[np.ndarray]:
        requests, replies = self.process.stdin, self.process.stdout
        assert requests and replies
        requests.write(f"{function.name}\n{len(inputs)}\n".encode())
        for data in inputs:
            requests.write(
                f"{ELEMS[data.dtype]} {' '.join(map(str, data.shape))}\n".encode() + data.tobytes()
            )
        requests.flush()
        status = replies.readline().decode().strip()
        if not status:
            status = f"the process died with status {self.close()}"
            self.process = self.start()
        if status != "ok":
            raise CallFailed(status)
        results = []
        for _ in range(int(replies.readline())):
            elem, *sizes = replies.readline().decode().split()
            dtype, shape = DTYPES[elem], [int(size) for size in sizes]
            results.append(
                np.frombuffer(replies.read(math.prod(shape) * dtype.itemsize), dtype).reshape(shape)
            )
        return results
