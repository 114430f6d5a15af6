"""Translates the node tests of the `onnx` package into kernels, and runs them on each back end."""
