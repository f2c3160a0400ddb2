ARG BASE=localhost/solvable/cxx
FROM ${BASE}

COPY toolchains/cxx-lab /opt/toolchains/cxx-lab
RUN pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/cxx-lab/requirements.txt \
 && echo '#include <Python.h>' | g++ $(python -m pybind11 --includes) -fsyntax-only -x c++ -
