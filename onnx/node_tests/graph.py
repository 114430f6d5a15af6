"""Walks an ONNX graph, and has each node's operator write its part of the kernel."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from onnx import GraphProto, ModelProto, NodeProto, TensorProto, defs, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

from .elements import LeftOut, from_onnx
from .kernel import Function, Kernel, Value

# Takes the kernel, the node and its inputs, of which an absent one is `None`.
Operator = Callable[..., Value | Sequence[Value]]
OPERATORS: dict[str, Operator] = {}
Registered = TypeVar("Registered", bound=Operator)


def operator(*names: str) -> Callable[[Registered], Registered]:
    """Registers the translation of some operators."""

    def register(function: Registered) -> Registered:
        OPERATORS.update(dict.fromkeys(names, function))
        return function

    return register


@dataclass
class Node:
    proto: NodeProto
    kernel: Kernel
    opsets: dict[str, int]
    scope: Mapping[str, Value]

    @property
    def op(self) -> str:
        return self.proto.op_type

    @property
    def version(self) -> int:
        return self.opsets[self.proto.domain]

    @property
    def outputs(self) -> int:
        return len(self.proto.output)

    @functools.cached_property
    def attributes(self) -> dict[str, Any]:
        """Those that are written, and the specification's defaults."""
        schema = defs.get_schema(self.op, self.version, self.proto.domain)
        defaults = {name: it.default_value for name, it in schema.attributes.items() if it.default_value.type}
        protos = defaults | {attribute.name: attribute for attribute in self.proto.attribute}
        return {name: plain(helper.get_attribute_value(proto)) for name, proto in protos.items()}

    def __getitem__(self, name: str) -> Any:
        return self.attributes[name]

    def get(self, name: str, default: Any = None) -> Any:
        return self.attributes.get(name, default)

    def inline(self, attribute: str, *inputs: Value) -> list[Value]:
        """The outputs of a graph that is an attribute."""
        return walk(self.kernel, self[attribute], self.opsets, self.scope, inputs)

    def translate(self) -> dict[str, Value]:
        if self.op not in OPERATORS:
            raise NotImplementedError(f"{self.op} has no translation")
        inputs = [self.scope[name] if name else None for name in self.proto.input]
        results = OPERATORS[self.op](self.kernel, self, *inputs)
        pairs = zip(self.proto.output, [results] if isinstance(results, Value) else results)
        return {name: self.output(name, value) for name, value in pairs if name}

    def output(self, name: str, value: Value) -> Value:
        if value.source:
            return value
        inputs = {name: self.scope[name] for name in self.proto.input if name}

        @functools.cache
        def source() -> np.ndarray:
            feeds = {name: value.read() for name, value in inputs.items()}
            graph = helper.make_graph([self.proto], self.op, [], [])
            return np.asarray(ReferenceEvaluator(graph, opsets=self.opsets).run([name], feeds)[0])

        is_constant = all(it.is_constant for it in inputs.values())
        return replace(self.kernel.rounded(value), source=source, is_constant=is_constant)


def plain(value: Any) -> Any:
    """Text for bytes, and an array for a tensor."""
    if isinstance(value, TensorProto):
        return numpy_helper.to_array(value)
    return value.decode() if isinstance(value, bytes) else value


def walk(
    kernel: Kernel,
    graph: GraphProto,
    opsets: dict[str, int],
    outer: Mapping[str, Value],
    inputs: Sequence[Value],
) -> list[Value]:
    scope = dict(outer)
    scope.update({tensor.name: kernel.constant(plain(tensor)) for tensor in graph.initializer})
    scope.update(zip((it.name for it in graph.input), inputs, strict=True))
    for proto in graph.node:
        scope.update(Node(proto, kernel, opsets, scope).translate())
    return [scope[output.name] for output in graph.output]


def translate(model: ModelProto, inputs: Sequence[Any]) -> tuple[Function, list[np.ndarray]]:
    """The kernel for a model, and those of the inputs that it takes."""
    for port in [*model.graph.input, *model.graph.output]:
        if not port.type.HasField("tensor_type"):
            raise LeftOut("the language has no sequences or optional values")
        from_onnx(port.type.tensor_type.elem_type)
    kernel = Kernel()
    parameters = [kernel.parameter(np.asarray(plain(data))) for data in inputs]
    opsets = {opset.domain: opset.version for opset in model.opset_import}
    function, used = kernel.finish(walk(kernel, model.graph, opsets, {}, parameters))
    return function, [parameter.read() for parameter in parameters if parameter.name in used]
