name: tasks

on:
  pull_request:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.event_name }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  drivers:
    name: lint and test
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: make setup-dev
      - run: ci/lint --common
      - run: make test

  choose:
    name: choose tasks
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    outputs:
      tasks: ${{ steps.list.outputs.tasks }}
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - id: list
        shell: bash
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          tasks=$(ci/python ci/changed_tasks.py ${BASE:+"$BASE"} | jq -Rnc '[inputs]')
          echo "tasks=$tasks" >>"$GITHUB_OUTPUT"

  task:
    name: ${{ matrix.task }}
    needs: choose
    if: needs.choose.outputs.tasks != '[]'
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    strategy:
      fail-fast: false
      matrix:
        task: ${{ fromJSON(needs.choose.outputs.tasks) }}
    env:
      TASK: ${{ matrix.task }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: make lint TASK="$TASK"
      - run: make test TASK="$TASK"
      - if: github.event_name == 'pull_request'
        run: ci/with-summaries verify "$TASK"
      - if: github.event_name != 'pull_request'
        name: verify on a new seed, and audit
        run: |
          make verify-solution TASK="$TASK" SEED="$(shuf -i 0-999999999 -n 1)"
          ci/audit-all "$TASK"
      - if: always()
        run: if [ -f build/ci/summary.md ]; then cat build/ci/summary.md >>"$GITHUB_STEP_SUMMARY"; fi
      - if: always()
        uses: actions/upload-artifact@v6
        with:
          name: results-${{ matrix.task }}
          path: |
            build/ci
            runs/**/*.log
          if-no-files-found: ignore
