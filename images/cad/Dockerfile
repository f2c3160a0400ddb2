ARG BASE=python:3.12-slim-bookworm
FROM ${BASE}

COPY toolchains/cad /opt/toolchains/cad
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/cad/apt.txt \
        apt-get install -y --no-install-recommends \
 && rm -rf /var/lib/apt/lists/* \
 && pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/cad/requirements.txt

# CadQuery is not installed: /opt/cadquery is its source package, and /app has a copy to work on.
RUN pip download --no-cache-dir --require-hashes --no-deps --no-binary :all: \
        --no-build-isolation -r /opt/toolchains/cad/source.txt -d /tmp/source \
 && mkdir -p /opt/cadquery /app \
 && tar -xzf /tmp/source/cadquery-2.5.2.tar.gz -C /opt/cadquery --strip-components 1 --no-same-owner \
 && rm -r /tmp/source /opt/cadquery/cadquery.egg-info \
 && cp -R /opt/cadquery/cadquery /opt/cadquery/tests /opt/cadquery/LICENSE /app \
 && cd /opt/cadquery \
 && python -B -c 'import cadquery' \
 && { echo "cadquery $(sed -n 's/^Version: //p' PKG-INFO)"; \
      echo "cadquery-ocp $(pip show cadquery-ocp | sed -n 's/^Version: //p')"; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions \
 && for tool in 'cadquery 2.5.2' 'cadquery-ocp 7.7.2' 'python 3.12.'; do \
        grep "^$tool" /etc/toolchain-versions || exit 1; done
