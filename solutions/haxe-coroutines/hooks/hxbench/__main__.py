"""Measures the reference beside the unpatched compiler and JavaScript's generators."""

from hxbench import code_size, compile_time, resumption
from solvable.kit.bench import report_figures

if __name__ == "__main__":
    report_figures([*resumption.measure(), *code_size.measure(), *compile_time.measure()])
