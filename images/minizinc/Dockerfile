ARG BASE=python:3.12-slim-trixie
FROM ${BASE}

COPY toolchains/minizinc/apt.txt toolchains/minizinc/requirements.txt \
     toolchains/minizinc/new_sources.cmake /opt/toolchains/minizinc/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/minizinc/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/minizinc/requirements.txt

# UPSTREAM minizinc-named-args

# The unpatched programs go beside the unpatched library, which they find from their own path.
RUN install -D -t /opt/minizinc/bin /app/minizinc/build/minizinc /app/minizinc/build/mzn2doc \
 && { echo "minizinc $(/opt/minizinc/bin/minizinc --version | sed -n '1s/.* //p')"; \
      echo "g++ $(g++ -dumpfullversion)"; \
      echo "bison $(bison --version | sed -n '1s/.* //p')"; \
      echo "gecode $(dpkg-query -W -f '${Version}' gecode-flatzinc)"; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions \
 && for tool in 'minizinc 2.9.2' 'g++ 14.2.' 'bison 3.8.' 'gecode 6.2.' 'python 3.12.'; do \
        grep "^$tool" /etc/toolchain-versions || exit 1; done

COPY toolchains/minizinc/bin /usr/local/bin
COPY toolchains/minizinc/suites /opt/toolchains/minizinc/suites
RUN chmod 755 /usr/local/bin/minizinc-specs && chmod -R a+rX /opt/toolchains
ENV PATH=/app/minizinc/build:$PATH
