ARG BASE=python:3.12-slim-bookworm
FROM ${BASE}

COPY toolchains/plots /opt/toolchains/plots
# Importing pyplot builds the font cache once, here, instead of in every run.
RUN pip install --no-cache-dir --require-hashes --only-binary :all: \
        -r /opt/toolchains/plots/requirements.txt \
 && python -c 'import matplotlib.pyplot'
