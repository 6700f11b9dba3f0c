# Triage of each failed run of the workflow named CI, or of a run that you name. Copy it to .github/workflows/.
# Set the repository variable SOURCE_OF_REPRO to the URL of a clone of repro.
name: Triage

on:
  workflow_run:
    workflows: [CI]
    types: [completed]
  workflow_dispatch:
    inputs:
      run:
        description: The ID of the run that failed
        required: true

permissions:
  actions: read
  contents: read

jobs:
  triage:
    # It builds the failed commit, and can write to the default branch's cache. So it must not take a fork's.
    if: >-
      github.event_name == 'workflow_dispatch' ||
      (github.event.workflow_run.conclusion == 'failure' && github.event.workflow_run.head_repository.full_name == github.repository)
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          ref: ${{ github.event.workflow_run.head_sha }}
          fetch-depth: 0 # the log names the commit to run
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version: "1.27"
          cache: false
      - name: Install repro
        env:
          SOURCE_OF_REPRO: ${{ vars.SOURCE_OF_REPRO }}
        run: |
          git clone --depth 1 -- "$SOURCE_OF_REPRO" "$RUNNER_TEMP/repro"
          make -C "$RUNNER_TEMP/repro" build
          echo "$RUNNER_TEMP/repro/bin" >> "$GITHUB_PATH"

      # Set up your project's own toolchain here.

      # The event's text reaches the shell only as a variable, and only this step has the token.
      - name: Download the log
        env:
          GH_TOKEN: ${{ github.token }}
          FAILED_RUN: ${{ github.event.workflow_run.id || inputs.run }}
        run: gh run view --log -- "$FAILED_RUN" > "$RUNNER_TEMP/ci.log"
      - uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/store
          key: repro-triage-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: repro-triage-
      # The job is red whatever the verdict: 1 is reproduced, and 4 is not-reproduced or infrastructure.
      - name: Triage
        run: repro triage "$RUNNER_TEMP/ci.log" --store "$RUNNER_TEMP/store" --budget 10m --out "$RUNNER_TEMP/recipe.yaml" --format json > "$RUNNER_TEMP/result.json"
      - name: Report
        if: always()
        run: |
          # By its ID: if this run was never stored, the latest is that of another log.
          id=$(jq -r .id "$RUNNER_TEMP/result.json")
          test -n "$id"
          repro show "$id" --store "$RUNNER_TEMP/store" --format markdown >> "$GITHUB_STEP_SUMMARY"
          repro show "$id" --store "$RUNNER_TEMP/store" --format html > "$RUNNER_TEMP/triage.html"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: triage
          path: |
            ${{ runner.temp }}/triage.html
            ${{ runner.temp }}/recipe*.yaml
          overwrite: true
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ runner.temp }}/store
          key: repro-triage-${{ github.run_id }}-${{ github.run_attempt }}
