"""Measures the reference beside the unpatched compiler and JavaScript's generators."""

from hxbench import code_size, compile_time, resumption

if __name__ == "__main__":
    for part in (resumption, code_size, compile_time):
        part.report()
        print()
