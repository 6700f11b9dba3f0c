# A nightly sweep in four shards. Copy it to .github/workflows/.
# Set the repository variable SOURCE_OF_REPRO to the URL of a clone of repro.
name: Sweep

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

# Each night builds on the store of the last.
concurrency: repro-sweep

jobs:
  sweep:
    runs-on: ubuntu-latest
    timeout-minutes: 50
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # to see what changed since the last sweep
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

      - uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/store
          key: repro-sweep-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: repro-sweep-
      - name: Sweep
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: repro sweep --store "$RUNNER_TEMP/store" --shard "$SHARD" --budget 30m --fail-on new --format json > "$RUNNER_TEMP/result.json"
      - name: Report
        if: always()
        run: |
          # By its ID: if tonight's run was never stored, the latest is last night's.
          id=$(jq -r .id "$RUNNER_TEMP/result.json")
          test -n "$id"
          repro show "$id" --store "$RUNNER_TEMP/store" --format markdown >> "$GITHUB_STEP_SUMMARY"
          repro show "$id" --store "$RUNNER_TEMP/store" --format html > "$RUNNER_TEMP/sweep.html"
      - name: Keep the page and the recipes
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: report-${{ matrix.shard }}
          path: |
            ${{ runner.temp }}/sweep.html
            ${{ runner.temp }}/store/recipes
          overwrite: true
      - name: Hand on the store
        if: always()
        uses: actions/upload-artifact@v4
        with:
          name: store-${{ matrix.shard }}
          path: ${{ runner.temp }}/store
          retention-days: 1
          overwrite: true

  merge:
    needs: sweep
    if: always() # a night with a new finding must be remembered too
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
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
      - uses: actions/cache/restore@v4
        with:
          path: ${{ runner.temp }}/store
          key: repro-sweep-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: repro-sweep-
      # Version 4 gives each store its own folder, also when only one shard left any.
      - uses: actions/download-artifact@v4
        with:
          pattern: store-*
          path: ${{ runner.temp }}/shards
      - name: Merge the shards' stores
        run: repro merge --store "$RUNNER_TEMP/store" "$RUNNER_TEMP"/shards/*
      - uses: actions/cache/save@v4
        if: always()
        with:
          path: ${{ runner.temp }}/store
          key: repro-sweep-${{ github.run_id }}-${{ github.run_attempt }}
