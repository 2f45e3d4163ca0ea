# Checks generated code, cost and numbers, on the runners that fp64-lab.toml lists in [pull_request].
# The verdict goes to the job's summary and to annotations, so a fork needs no write access.
name: fp64-lab

on:
  pull_request:

permissions:
  contents: read

concurrency:
  group: fp64-lab-${{ github.ref }}
  cancel-in-progress: true

jobs:
  review:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          # What is checked out is the pull request merged into its base, which is the first parent.
          fetch-depth: 2
      - uses: ./.github/actions/fp64-lab
        with:
          job: pull-request
      - run: fp64-lab ci run pull-request --base HEAD^1
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: fp64-lab-pull-request
          path: fp64-lab-out/jobs/pull-request
          overwrite: true
          retention-days: 14
