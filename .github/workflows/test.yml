name: test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        node: [20, 24]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
          cache: npm
      - run: npm ci
      - run: npm run demo
      # Other tests use signals, named pipes and bash.
      - name: Follow the guide, and test the jobs
        if: runner.os == 'Windows'
        run: npx vitest run --project node test/guide.test.js test/columns test/metro test/setjoin
      - name: Take a list from PowerShell
        if: runner.os == 'Windows'
        shell: powershell
        run: |
          npm link
          citytrace metro trips citytrace-demo/taps.csv --map card=id,time=time -o trips.csv --bom
      - run: npm test
        if: runner.os != 'Windows'
