name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
          fetch-depth: 0 # The upgrade test builds the released commit.
      - uses: actions/setup-go@v6
        with:
          go-version: "1.26"
      - uses: actions/cache@v5
        with:
          path: ~/.cache/omni-publish
          key: tools-${{ hashFiles('.ci/run', '.ci/ghost/*', '.ci/pds/*', '.ci/snac/*') }}
      - name: Allow the namespaces that buildah, bubblewrap and Chromium use
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
        env:
          TEST_BLOGS: "" # A hosted runner has no copy of them.

  # What .ci/run cannot cover: a real engine, the real base image, and the runner itself.
  action:
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Build without BuildKit, as some runners do
        run: DOCKER_BUILDKIT=0 docker build .
      - uses: ./
        with:
          command: rehearse
          config: pkg/internal/command/rehearse/sample/.github/omni-publish.yml
          articles: pkg/internal/command/rehearse/sample/posts/*.md
