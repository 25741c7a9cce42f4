# Copy this to .github/workflows/rules.yml in your engine's repository, then set the two values
# under `env` and your engine's command in the last `run` step.
#
# Write the lock file once on your own machine, and commit it:
#   verify engine --ruleset pressman --lock popcheck.lock --update-lock -- python3 engine.py
name: Rules
on: [push, pull_request]

permissions:
  contents: read

env:
  # Where pip finds popcheck: a git URL with a tag or commit, or the path of a checkout.
  POPCHECK: git+https://example.com/YOUR-COPY/popcheck.git@COMMIT
  RULESET: pressman

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: python -m pip install "$POPCHECK"
      # Build your engine here, so that the gate does not wait for a compiler.
      - run: verify engine --ruleset "$RULESET" --lock popcheck.lock --junit gate.xml -- python3 engine.py
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: gate
          path: gate.xml
