name: Check skills

on: pull_request

permissions: {}

concurrency:
  group: skills-check-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    permissions:
      contents: read
      pull-requests: write # for the comment; on a fork the report goes to the job summary
    env:
      BASE: origin/${{ github.base_ref }}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: ./.github/actions/skillquay # zizmor: ignore[self-repository] actionlint rejects the newer form.
        with:
          repository: ${{ vars.SKILLQUAY_REPOSITORY }}
      - run: skillquay check --base "$BASE" --format github
      - run: skillquay diff --base "$BASE" --comment
        if: ${{ !cancelled() }}
        env:
          GITHUB_TOKEN: ${{ github.token }}
      - run: skillquay codegen --check
        if: ${{ !cancelled() }}
