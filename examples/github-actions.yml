# Copy to .github/workflows/rules.yml, and set the repository variable RULEFOLD_URL to rulefold's git URL and revision.
name: rules
on: pull_request
permissions:
  contents: read

jobs:
  rules:
    runs-on: ubuntu-latest
    env:
      BASE: ${{ github.event.pull_request.base.sha }}
      RULEFOLD_URL: ${{ vars.RULEFOLD_URL }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "git+$RULEFOLD_URL"
      - run: rulefold check-generated
      - run: rulefold lint --format github
      - run: rulefold measure
      - run: rulefold measure --against "$BASE" >> "$GITHUB_STEP_SUMMARY"
      - run: rulefold audit "$BASE"
      - run: rulefold sync --check
      - run: rulefold review "$BASE...HEAD" --format github
