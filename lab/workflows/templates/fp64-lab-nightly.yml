# Runs the jobs that fp64-lab.toml lists in [nightly], and holds them against the last good night.
name: fp64-lab nightly

on:
  schedule:
    - cron: "43 2 * * *"
  workflow_dispatch:
    inputs:
      accept:
        description: Accept what has changed since the last good night
        type: boolean

permissions:
  contents: read

# Each night starts from the one before, so two must not overlap.
concurrency: fp64-lab-nightly-${{ github.ref }}

env:
  FP64_LAB_NO_CACHE: "true"
  # Every system must check out the same bytes, or their results are of different sources.
  GIT_CONFIG_COUNT: "2"
  GIT_CONFIG_KEY_0: core.autocrlf
  GIT_CONFIG_VALUE_0: "false"
  GIT_CONFIG_KEY_1: core.eol
  GIT_CONFIG_VALUE_1: lf

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    outputs:
      jobs: ${{ steps.plan.outputs.jobs }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/fp64-lab
      - id: plan
        run: fp64-lab ci plan

  measure:
    name: ${{ matrix.id }}
    needs: plan
    strategy:
      fail-fast: false
      matrix:
        include: ${{ fromJSON(needs.plan.outputs.jobs) }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/fp64-lab
        with:
          job: ${{ matrix.id }}
      - shell: bash
        env:
          JOB: ${{ matrix.id }}
        run: fp64-lab ci run "$JOB"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: fp64-lab-job-${{ matrix.id }}
          path: fp64-lab-out/jobs
          overwrite: true
          retention-days: 3

  conclude:
    needs: [plan, measure]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: read
      actions: read # to download the night before
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: ./.github/actions/fp64-lab
      - uses: actions/download-artifact@v8
        with:
          pattern: fp64-lab-job-*
          merge-multiple: true
          path: fp64-lab-out/jobs
      - id: recall
        env:
          GH_TOKEN: ${{ github.token }}
        run: fp64-lab ci recall
      - env:
          FP64_LAB_ACCEPT_NIGHT: ${{ inputs.accept == true }}
        run: fp64-lab ci conclude
      # A bad night is kept too: it hands the last good one on to the next.
      - if: ${{ !cancelled() && steps.recall.outcome == 'success' }}
        uses: actions/upload-artifact@v7
        with:
          name: fp64-lab-night
          path: fp64-lab-out/night
          overwrite: true
          # Only the latest is needed, since it carries the others.
          retention-days: 21

  # GitHub disables a public repository's schedules after 60 days without activity. Enabling the
  # workflow starts that count again. No code from the repository runs with this job's token.
  stay-scheduled:
    if: ${{ github.event_name == 'schedule' && !github.event.repository.private }}
    runs-on: ubuntu-24.04
    timeout-minutes: 5
    permissions:
      actions: write # to enable this workflow
    steps:
      - env:
          GH_TOKEN: ${{ github.token }}
        run: |
          file=${GITHUB_WORKFLOW_REF%@*}
          gh api --method PUT "repos/$GITHUB_REPOSITORY/actions/workflows/${file##*/}/enable"
