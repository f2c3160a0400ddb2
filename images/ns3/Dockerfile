ARG BASE=python:3.12-slim-trixie
FROM ${BASE}

COPY toolchains/ns3/apt.txt toolchains/ns3/fetch_rfcs.sh /opt/toolchains/ns3/
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive xargs -a /opt/toolchains/ns3/apt.txt \
        apt-get install -y --no-install-recommends \
 && sh /opt/toolchains/ns3/fetch_rfcs.sh \
 && rm -rf /var/lib/apt/lists/*
COPY toolchains/ns3/prepare.sh /opt/toolchains/ns3/

# UPSTREAM ns3-6lowpan-nd

RUN { echo "ns-3 $(cat /app/ns-3/VERSION)"; \
      echo "g++ $(g++ -dumpfullversion)"; \
      echo "tshark $(dpkg-query -W -f '${Version}' tshark)"; \
      echo "python $(python --version | cut -d ' ' -f 2)"; } >/etc/toolchain-versions \
 && for tool in 'ns-3 3.37' 'g++ 14.2.' 'tshark 4.4.' 'python 3.12.'; do \
        grep "^$tool" /etc/toolchain-versions || exit 1; done

COPY toolchains/ns3/bin /usr/local/bin
RUN chmod 755 /usr/local/bin/ns3-link /usr/local/bin/ns3-suites
