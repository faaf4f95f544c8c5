# A GitHub workflow. Copy it to .github/workflows/ and `check` to ci/, and write the first suite with
#     breakpath run ./program --out tests/breakpath
name: breakpath
on: [push, pull_request]

permissions:
  contents: read
  actions: read
  security-events: write

jobs:
  analyze:
    runs-on: ubuntu-latest
    container:
      image: debian:12
      options: --cap-add=SYS_PTRACE
    env:
      BREAKPATH_STORE: .breakpath-store/answers
    steps:
      - uses: actions/checkout@v6

      # BREAKPATH_PACKAGE is a repository variable: the address where you keep the package.
      - name: Install breakpath
        env:
          PACKAGE: ${{ vars.BREAKPATH_PACKAGE }}
        run: |
          apt-get update
          apt-get install --yes ca-certificates curl git gcc
          curl --fail --location --output /tmp/breakpath.deb "$PACKAGE"
          apt-get install --yes /tmp/breakpath.deb
          breakpath doctor

      - name: Keep the solver's answers between runs
        uses: actions/cache@v6
        with:
          path: .breakpath-store
          key: breakpath-${{ github.run_id }}
          restore-keys: breakpath-

      - name: Build
        run: gcc -g -O0 src/*.c -o program

      - name: Look for new bugs
        run: ci/check ./program tests/breakpath

      - name: Show the findings in the pull request
        if: ${{ !cancelled() && hashFiles('breakpath.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: breakpath.sarif

      - name: Offer the updated suite
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: breakpath-suite
          path: |
            breakpath-out
            !breakpath-out/records/progress.json
          include-hidden-files: true
