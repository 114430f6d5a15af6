"""Runs ONNX's node tests on Morok, and prints how many passed and were left out."""

import argparse
import os
import pickle
import re
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import onnx
from onnx.backend.test.case.node import collect_testcases
from onnx.backend.test.case.test_case import TestCase
from onnx.backend.test.runner import Runner

from . import operators  # noqa: F401 (importing it registers them)
from .back_ends import KERNELS, WORK, BackEnd, CallFailed, Server, available, build_parser, build_with
from .elements import LeftOut
from .graph import plain, translate
from .kernel import Function

# Bounds the memory that one run of rustc takes.
KERNELS_IN_A_BUILD = 200

# The tests that a right answer fails, and why.
FAULTY = {
    # The graph takes the logarithm of a sum that has rounded to 1, and the test forbids the 0 that results.
    r"test_logsoftmax_small_log_probability_.*_expanded(_ver18)?": "ONNX's own evaluator fails it",
    # A term that is exactly 0 is expected to be 1.9e-7, within 1e-7.
    r"test_dft_inverse(_opset19)?": "the expected result has a rounding error above the tolerance",
}


@dataclass
class Test:
    case: TestCase
    function: Function
    inputs: list[np.ndarray]
    expected: list[np.ndarray]

    def passes(self, server: Server, back_end: BackEnd) -> bool:
        """Judged by ONNX's own comparison, with the test's own tolerances."""
        try:
            results = server.call(self.function, self.inputs)
            Runner.assert_similar_outputs(self.expected, results, self.case.rtol, self.case.atol)
        except (AssertionError, CallFailed) as error:
            source = KERNELS / f"{self.function.name}.rs"
            print(
                f"FAILED {self.case.name} on {back_end.name}, {source}:\n{str(error).strip()}\n", flush=True
            )
            return False
        return True


def all_cases() -> list[TestCase]:
    """Making them takes some seconds, so they are kept."""
    kept = WORK / f"cases-{onnx.__version__}-{np.__version__}.pickle"
    if not kept.exists():
        with warnings.catch_warnings(action="ignore"):
            kept.with_suffix(".part").write_bytes(pickle.dumps(collect_testcases()))
        kept.with_suffix(".part").rename(kept)
    return pickle.loads(kept.read_bytes())


def convert(cases: Sequence[TestCase]) -> tuple[list[Test], dict[str, list[str]]]:
    """The tests that are kernels, and the names of the others by reason."""
    tests, left_out = [], defaultdict(list)
    for case in cases:
        ((inputs, outputs),) = case.data_sets
        try:
            for pattern, fault in FAULTY.items():
                if re.fullmatch(pattern, case.name):
                    raise LeftOut(fault)
            function, arguments = translate(case.model, inputs)
        except LeftOut as reason:
            left_out[str(reason)].append(case.name)
        except Exception as error:
            error.add_note(f"while translating {case.name}")
            raise
        else:
            tests.append(Test(case, function, arguments, [np.asarray(plain(data)) for data in outputs]))
    return tests, left_out


def run(program: Path, back_ends: Sequence[BackEnd], tests: Sequence[Test]) -> Counter[str]:
    """How many pass on each back end."""

    def on(back_end: BackEnd) -> tuple[str, int]:
        with closing(Server(program, back_end)) as server:
            return back_end.name, sum(test.passes(server, back_end) for test in tests)

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return Counter(dict(pool.map(on, back_ends)))


def main() -> int:
    parser = argparse.ArgumentParser("onnx/run", description=__doc__)
    parser.add_argument(
        "tests", nargs="?", default="", type=re.compile, help="a regular expression for their names"
    )
    names = ", ".join(back_end.name for back_end in available())
    parser.add_argument("--on", default="", type=re.compile, help=f"one for the back ends: {names}")
    parser.add_argument("--left-out", action="store_true", help="name each test that is left out")
    options = parser.parse_args()
    back_ends = [back_end for back_end in available() if options.on.search(back_end.name)]
    cases = [case for case in all_cases() if options.tests.search(case.name)]
    if not cases or not back_ends:
        parser.error(f"no {'back end' if cases else 'test'} matches")

    tests, left_out = convert(cases)
    functions = list(dict.fromkeys(test.function for test in tests))
    print(
        f"onnx {onnx.__version__}: {len(cases)} tests, of which {len(tests)} run, as {len(functions)} kernels"
    )
    for reason, tests_of_it in sorted(left_out.items(), key=lambda item: -len(item[1])):
        print(f"{len(tests_of_it):5} left out: {reason}", *tests_of_it * options.left_out, sep="\n        ")
    sys.stdout.flush()

    passed = run(build_parser(functions), [it for it in back_ends if not it.is_built], tests)
    if built := [it for it in back_ends if it.is_built]:
        for start in range(0, len(functions), KERNELS_IN_A_BUILD):
            print(f"rustc has built {start} of {len(functions)} kernels", file=sys.stderr)
            part = functions[start : start + KERNELS_IN_A_BUILD]
            passed += run(build_with(part), built, [test for test in tests if test.function in part])
    for back_end in back_ends:
        print(
            f"{back_end.name:16} {passed[back_end.name]:5} passed, {len(tests) - passed[back_end.name]} failed"
        )
    return int(any(passed[back_end.name] < len(tests) for back_end in back_ends))


if __name__ == "__main__":
    sys.exit(main())
