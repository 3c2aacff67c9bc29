# Copy this to .github/workflows/. It fails a pull request that makes the model slower, and shows why in the run's summary.
name: Performance

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          # A pull request is checked out as a merge, whose first parent is the branch that it goes into.
          fetch-depth: 2
      - uses: actions/setup-java@v5
        with:
          distribution: temurin
          java-version: 25
          cache: maven
      # Tensorgauge is not on Maven Central. Drop this step if your own repository manager has it.
      - name: Install Tensorgauge
        env:
          SOURCE: ${{ vars.TENSORGAUGE_GIT_URL }}
        run: |
          git clone --depth 1 "$SOURCE" "$RUNNER_TEMP/tensorgauge"
          mvn -B -q -f "$RUNNER_TEMP/tensorgauge" install -Dquick -DskipTests -pl bom,integrations/maven-plugin -am
      - name: Gate
        run: mvn -B tensorgauge:gate -Dtensorgauge.ref=HEAD~1
