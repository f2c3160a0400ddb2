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
  tasks:
    name: ${{ github.event_name == 'pull_request' && 'verify changed tasks' || 'audit all tasks' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - if: github.event_name == 'pull_request'
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: ci/verify-changed "$BASE"
      - if: github.event_name != 'pull_request'
        run: ci/audit-all
      - if: always()
        run: if [ -f build/ci/summary.md ]; then cat build/ci/summary.md >>"$GITHUB_STEP_SUMMARY"; fi
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: results
          path: |
            build/ci
            runs/**/*.log
          if-no-files-found: ignore
