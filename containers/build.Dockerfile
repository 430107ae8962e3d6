# Where commits are built, and run: they link to this image's libraries.
# The base may be any Debian or Ubuntu image: set REPROKIT_BASE_IMAGE.
ARG PYTHON=3.12
ARG BASE=python:${PYTHON}-slim-bookworm
FROM ${BASE}

# The newest Clang and LLVM that the distribution has, and its usual LLVM for commits that refuse the newest.
# An interpreter in /usr/bin is the distribution's, whose headers come separately.
RUN apt-get update \
 && newest=$(apt-cache pkgnames clang- | sed -n 's/^clang-\([0-9][0-9]*\)$/\1/p' | sort -n | tail -n 1) \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      g++ mold cmake ninja-build make git zlib1g-dev libzstd-dev libxml2-dev \
      "clang-$newest" "llvm-$newest-dev" "libpolly-$newest-dev" llvm-dev \
      $(test -x /usr/local/bin/python3 || echo python3-dev) \
 && rm -rf /var/lib/apt/lists/*
