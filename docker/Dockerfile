# The context is a folder with the project's wheel for BASE's Python:
#   docker build -f docker/Dockerfile --target train -t tfdml dist
# BASE is any Debian or Ubuntu image whose python3 has venv.
ARG BASE=python:3.12-slim

FROM ${BASE} AS train

# Vendors' WSL drivers are mounted at run time, and take these libraries from the image.
RUN apt-get update \
 && apt-get install --yes --no-install-recommends libedit2 libstdc++6 libtinfo6 zlib1g \
 && rm -rf /var/lib/apt/lists/*

# Any user may write to these, so that a container can run with its caller's ID.
RUN useradd --create-home --non-unique --uid 1000 --shell /bin/bash tfdml \
 && mkdir /var/cache/tfdml /workspace \
 && chmod 1777 /home/tfdml /var/cache/tfdml /workspace

ENV PATH=/opt/venv/bin:$PATH
COPY *.whl /opt/wheels/
# The project comes from the context and never from an index. The second install adds TensorFlow.
RUN python3 -m venv /opt/venv \
 && /opt/venv/bin/pip install --no-deps --no-index --find-links /opt/wheels tensorflow-directml-wsl \
 && /opt/venv/bin/pip install --no-cache-dir tensorflow-directml-wsl

ENV HOME=/home/tfdml \
    USER=tfdml \
    LD_LIBRARY_PATH=/usr/lib/wsl/lib \
    PYTHONUNBUFFERED=1 \
    TFDML_CACHE_DIR=/var/cache/tfdml/shaders
USER tfdml
WORKDIR /workspace
CMD ["tfdml", "demo"]

FROM train AS jupyter

USER root
RUN HOME=/root pip install --no-cache-dir "jupyterlab>=4,<5"
USER tfdml
EXPOSE 8888
# It prints a new token at each start. Publish the port on 127.0.0.1 only.
CMD ["jupyter", "lab", "--ip=0.0.0.0", "--no-browser", "--allow-root"]
