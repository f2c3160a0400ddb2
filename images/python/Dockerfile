ARG BASE=python:3.12-slim-bookworm
FROM ${BASE}

COPY toolchains/python /opt/toolchains/python
RUN apt-get update \
 && xargs -a /opt/toolchains/python/apt.txt apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && python --version | grep -q '^Python 3\.12\.' \
 && echo "python $(python --version | cut -d ' ' -f 2)" >/etc/toolchain-versions
