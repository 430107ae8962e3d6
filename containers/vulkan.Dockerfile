# For Vulkan. No wheel generates SPIR-V, so this image builds commits too.
# It starts as build.Dockerfile does, so that the two share their largest layer.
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

# Mesa's software device could pass where a real one fails, so it is moved to where the loader does not look.
# It is offered only to a bundle that was captured on it. NVIDIA's driver needs the X and GL stubs.
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      libvulkan-dev spirv-tools spirv-headers vulkan-tools mesa-vulkan-drivers libegl1 libxext6 \
 && mv /usr/share/vulkan/icd.d/lvp_icd*.json /opt/software-vulkan.json \
 && rm -rf /var/lib/apt/lists/*

ENV NVIDIA_DRIVER_CAPABILITIES=compute,utility,graphics
