ARG BASE=python:3.12-slim-trixie
FROM ${BASE}

COPY toolchains/loro/apt.txt toolchains/loro/requirements.txt /opt/toolchains/loro/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/loro/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/loro/requirements.txt
COPY toolchains/loro/make_workspace.py toolchains/loro/vendor.sh /opt/toolchains/loro/
COPY toolchains/loro/workspace /opt/toolchains/loro/workspace

# UPSTREAM loro-mergeable

RUN { echo "rustc $(rustc --version | cut -d ' ' -f 2)"; \
      echo "valgrind $(valgrind --version | cut -d - -f 2)"; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions \
 && for tool in 'rustc 1.85.' 'valgrind 3.24.' 'python 3.12.'; do \
        grep "^$tool" /etc/toolchain-versions || exit 1; done

COPY toolchains/loro/suites /opt/toolchains/loro/suites
RUN chmod -R a+rX /opt/toolchains
