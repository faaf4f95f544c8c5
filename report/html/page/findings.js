// The findings, each with its input and its path through the source.

const LONGEST_TURN = 8;

/** The steps in groups. A group with `turns` is what a loop does that many times in a row. */
function foldTurns(steps) {
  const keys = steps.map((step) => JSON.stringify([step.place, step.text]));
  const groups = [];
  for (let first = 0; first < steps.length;) {
    let group = { first, length: 1, turns: 1 };
    for (let length = 1; length <= LONGEST_TURN && group.turns === 1; ++length) {
      let end = first + length;
      while (end < keys.length && keys[end] === keys[end - length]) ++end;
      const turns = Math.floor((end - first) / length);
      if (turns >= 3) group = { first, length, turns };
    }
    groups.push(group);
    first += group.length * group.turns;
  }
  return groups;
}

/** Steps in a row on one line share their excerpt. */
function pathOf(finding) {
  const steps = [...finding.path, finding];
  const isOnLineOf = (step, other) =>
    other?.place && step.place?.file === other.place.file && step.place.line === other.place.line;
  let previous;
  function rowsOf(step, i) {
    const sharesLine = isOnLineOf(step, previous);
    const place = isOnLineOf(step, steps[i + 1]) ? { ...step.place, from: 0, to: 0 } : step.place;
    previous = step;
    return [
      !sharesLine &&
        make("div.stop", excerpt(place) ?? make("div"), placeLink(step.place, finding.id)),
      make(
        step === finding ? "div.remark.bug" : "div.remark",
        make("span.step", i + 1),
        prose(step.text),
      ),
    ];
  }
  return foldTurns(steps).map(({ first, length, turns }) => {
    if (turns === 1) return rowsOf(steps[first], first);
    previous = null;
    const rows = steps.slice(first, first + length).map((step, i) => rowsOf(step, first + i));
    previous = null;
    const span = `steps ${first + 1} to ${first + length * turns}`;
    return make("div.turns", make("p.faint", `${turns} times in a row, as ${span}:`), rows);
  });
}

function findingDetail(finding) {
  const { object, freed, stack, id } = finding;
  const frames = stack.map((call) => [make("code", call.text), placeLink(call.place, id)]);
  if (finding.frames > stack.length) frames.push([`and ${finding.frames - stack.length} more`]);
  return make(
    "article",
    make("h2", prose(finding.text)),
    make(
      "p.facts",
      make("span.kind", finding.kind),
      make("span.faint", `CWE-${finding.cwe}`),
      placeLink(finding.place, id),
      report.hasTree && link("a", `tree/test/${finding.test}`, "Show in the tree"),
    ),
    finding.suppressed && make("p.suppressed", `Suppressed: ${finding.suppressed}`),
    excerpt(finding.place, 2),
    section("Input", make("pre.input", finding.input.join("\n"))),
    section(
      "Replay",
      replayOf(finding.test),
      make(
        "p.faint.where",
        "Run it in ",
        make("code", report.replay.folder),
        prose(
          ", where this report was made. Many bugs crash only a build with `-fsanitize=address`.",
        ),
      ),
    ),
    object && make("p", prose(object.text), " comes from ", placeLink(object.place, id)),
    freed && make("p", "It is freed at ", placeLink(freed.place, id)),
    section("Stack", table(frames)),
    finding.path.length > 0 && section("Path", make("div.path", pathOf(finding))),
  );
}

function findingsView([id]) {
  const first = report.findings.find((each) => !each.suppressed) ?? report.findings[0];
  const chosen = id ? findingCalled(id) : first;
  if (!id && !chosen)
    return report.complete
      ? make("p.empty", `No bug, for ${report.sizes}.`)
      : make("p.empty", "No bug so far. ", link("a", "run", "The exploration is incomplete."));
  const entries = report.findings.map((finding) =>
    link(
      finding === chosen ? "a.entry.chosen" : "a.entry",
      `findings/${finding.id}`,
      make(
        "div.name",
        finding.kind,
        finding.isNew && make("span.kind", "new"),
        finding.suppressed && make("span.faint", " suppressed"),
      ),
      make("div.faint", finding.place && placeName(finding.place)),
    ),
  );
  return make(
    "div.panes",
    make("aside", entries),
    chosen ? findingDetail(chosen) : make("article", staleLink("a finding")),
  );
}
