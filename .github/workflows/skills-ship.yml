name: Ship skills

on:
  push:
    branches: ["main"]
  workflow_dispatch:

permissions: {}

# A run ships the whole state of its commit, so nothing is lost when a newer run replaces a waiting one.
concurrency:
  group: skills-ship
  cancel-in-progress: false

jobs:
  ship:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    environment: production
    permissions:
      contents: write # to push the release tags
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: true
      - uses: ./.github/actions/skillquay # zizmor: ignore[self-repository] actionlint rejects the newer form.
        with:
          repository: ${{ vars.SKILLQUAY_REPOSITORY }}
      - run: skillquay ship --env production
        env:
          ROUTER_URL: ${{ secrets.ROUTER_URL }}
          ROUTER_TOKEN: ${{ secrets.ROUTER_TOKEN }}
          SLACK_WEBHOOK_URL: ${{ secrets.SLACK_WEBHOOK_URL }}
