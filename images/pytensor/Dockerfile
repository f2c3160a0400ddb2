ARG BASE=python:3.12-slim-bookworm
FROM ${BASE}

COPY toolchains/pytensor/apt.txt toolchains/pytensor/requirements.txt /opt/toolchains/pytensor/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/pytensor/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --no-deps --only-binary :all: \
        -r /opt/toolchains/pytensor/requirements.txt

COPY toolchains/pytensor/suites /opt/toolchains/pytensor/suites
COPY toolchains/pytensor/bin /usr/local/bin

# UPSTREAM pytensor-assumptions

# PyTensor is not installed: Python finds the tree. With no C++ compiler it runs on Numba or NumPy.
RUN echo /app/pytensor >"$(python -c 'import site; print(site.getsitepackages()[0])')/pytensor.pth" \
 && chmod -R a+rX /opt/toolchains && chmod 755 /usr/local/bin/pytensor-suites \
 && { pip list --format freeze | grep -E '^(pytensor|numba|numpy|scipy|pymc)==' | sed 's/==/ /'; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions \
 && for tool in 'pytensor 3.0.2' 'numba 0.65.1' 'numpy 2.4.6' 'scipy 1.18.1' 'python 3.12.'; do \
        grep "^$tool" /etc/toolchain-versions || exit 1; done
ENV PYTENSOR_FLAGS=cxx=
