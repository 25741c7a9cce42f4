# Copy this to .github/workflows/rules.yml in your engine's repository, then set the value under
# `env` and your engine's command in the last `run` step.
#
# Write the lock file once on your own machine, and commit it. It remembers the ruleset, the board,
# and any house rules and skips:
#   verify engine --ruleset pressman --lock popcheck.lock --update-lock -- python3 engine.py
name: Rules
on: [push, pull_request]

permissions:
  contents: read

env:
  # Where pip finds popcheck: a git URL with a tag or commit, or the path of a checkout.
  POPCHECK: git+https://example.com/YOUR-COPY/popcheck.git@COMMIT

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install "$POPCHECK"
      # Build your engine here, so that the gate does not wait for a compiler.
      # A green job hides warnings, hence --strict.
      - run: verify engine --lock popcheck.lock --strict --junit gate.xml -- python3 engine.py
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: gate
          path: gate.xml
