ARG BASE=python:3.12-slim-bookworm
FROM ${BASE}

COPY toolchains/supercollider/apt.txt toolchains/supercollider/requirements.txt /opt/toolchains/supercollider/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/supercollider/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/supercollider/requirements.txt
COPY toolchains/supercollider/prepare.sh /opt/toolchains/supercollider/

# UPSTREAM supercollider-resampling

# The servers as released, laid out as in the tree's build folder.
RUN cd /app/supercollider/build && mkdir /opt/unpatched \
 && cp --parents server/scsynth/scsynth server/supernova/supernova server/plugins/*.so /opt/unpatched

RUN { echo "supercollider $(/opt/unpatched/server/scsynth/scsynth -v | cut -d ' ' -f 2)"; \
      echo "g++ $(g++ -dumpfullversion)"; \
      echo "jackd $(dpkg-query -W -f '${Version}' jackd2)"; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions \
 && for tool in 'supercollider 3.13.0' 'g++ 12.2.' 'jackd 1.9.21' 'python 3.12.'; do \
        grep "^$tool" /etc/toolchain-versions || exit 1; done

COPY toolchains/supercollider/bin /usr/local/bin
RUN chmod 755 /usr/local/bin/sclang /usr/local/bin/sclang-tests
