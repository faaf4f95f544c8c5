// What the last update changed, and how the run went.

const CHANGE_TITLES = {
  "new-bug": "New bugs",
  "fixed-bug": "Fixed bugs",
  "lost-bug": "Bugs that were not found again",
  behaviour: "Tests that behave differently",
  "added-test": "Added tests",
  "dropped-test": "Dropped tests",
};
const TIME_TITLES = {
  startup: "Starting",
  static: "Parsing and the static pass",
  debugger: "Debugger",
  native: "The program itself",
  interpreter: "Interpreter",
  solver: "Solver",
  instrumenting: "Compiling for the fuzzer",
  fuzzing: "Fuzzer",
  writing: "Writing the suite",
};
const COUNT_TITLES = {
  paths: "Paths",
  merged: "Paths that merged",
  tests: "Tests",
  stops: "Stops in the debugger",
  launches: "Launches",
  divergences: "Divergences",
  queries: "Queries",
  store_hits: "Answered by a store",
  solver_calls: "Answered by CaDiCaL or Z3",
};

function changeRow(change) {
  if (!change.kind.endsWith("-bug"))
    return [
      make("code", change.test),
      make("span", change.text),
      change.input && inputOf(change.input, change.test),
    ];
  // The line of a bug that is gone is one of the old source.
  const finding = report.findings.find(
    (each) => each.test === change.test && each.kind === change.text,
  );
  return change.kind === "new-bug" && finding
    ? [link("a.kind", `findings/${finding.id}`, change.text), placeLink(change.place, finding.id)]
    : [make("span.end", change.text), make("span.place", change.place && placeName(change.place))];
}

function updateView() {
  const groups = Object.entries(CHANGE_TITLES).map(([kind, title]) => {
    const changes = report.changes.filter((change) => change.kind === kind);
    return (
      changes.length > 0 &&
      section(`${title} (${formatNumber(changes.length)})`, pagedList(changes, changeRow))
    );
  });
  return make("article", make("h2", "The update that wrote this suite"), groups);
}

function timeSection() {
  const parts = Object.entries(report.seconds).sort(([, one], [, other]) => other - one);
  const total = parts.reduce((sum, [, seconds]) => sum + seconds, 0);
  const rows = parts.map(([name, seconds]) => [
    TIME_TITLES[name] ?? name,
    make("span.amount", `${seconds.toFixed(2)} s`),
    make("span.faint", bar(seconds / total), percent(seconds, total)),
  ]);
  return total > 0 && section("Where the time went", table(rows));
}

function reasonsByRemedy(reasons) {
  return [...new Set(reasons.map((each) => each.remedy))].map((remedy) =>
    make(
      "div",
      pagedList(
        reasons.filter((each) => each.remedy === remedy),
        (each) => [make("span", prose(each.text)), placeLink(each.place)],
      ),
      make("p.remedy", make("b", "Remedy: "), prose(remedy)),
    ),
  );
}

function runView() {
  const { incompleteBecause, concretized, numbers } = report;
  const amount = (text) => make("span.amount", text);
  return make(
    "article",
    incompleteBecause.length > 0 &&
      section("Why the exploration is incomplete", reasonsByRemedy(incompleteBecause)),
    concretized.length > 0 &&
      section(
        "Functions without source for which input was concretized",
        table(
          concretized.map((each) => [
            make("code", each.name),
            amount(counted(each.bytes, "byte")),
            amount(counted(each.calls, "call")),
          ]),
        ),
      ),
    make(
      "div.columns",
      timeSection(),
      section(
        "Work",
        table(
          Object.entries(COUNT_TITLES).map(([name, title]) => [
            title,
            amount(formatNumber(numbers[name])),
          ]),
        ),
      ),
    ),
    section("Settings", table(Object.entries(report.settings))),
  );
}
