// The findings, each with its input and its path through the source.

function copyable(text) {
  const code = make("pre", text);
  const copy = button("Copy", () => {
    getSelection().selectAllChildren(code);
    navigator.clipboard?.writeText(text).then(
      () => (copy.textContent = "Copied"),
      () => {},
    );
  });
  return make("div.copyable", code, copy);
}

/** Steps in a row on one line share their excerpt. */
function pathOf(finding, index) {
  const steps = [...finding.path, finding];
  const isOnLineOf = (step, other) =>
    other?.place && step.place?.file === other.place.file && step.place.line === other.place.line;
  return steps.map((step, i) => {
    const sharesLine = isOnLineOf(step, steps[i - 1]);
    const place = isOnLineOf(step, steps[i + 1]) ? { ...step.place, from: 0, to: 0 } : step.place;
    return [
      !sharesLine && make("div.stop", excerpt(place) ?? make("div"), placeLink(step.place, index)),
      make(
        step === finding ? "div.remark.bug" : "div.remark",
        make("span.step", i + 1),
        prose(step.text),
      ),
    ];
  });
}

function findingDetail(finding, index) {
  const { object, freed, stack } = finding;
  const frames = stack.map((call) => [make("code", call.text), placeLink(call.place, index)]);
  if (finding.frames > stack.length) frames.push([`and ${finding.frames - stack.length} more`]);
  return make(
    "article",
    make("h2", prose(finding.text)),
    make(
      "p.facts",
      make("span.kind", finding.kind),
      make("span.faint", `CWE-${finding.cwe}`),
      placeLink(finding.place, index),
      report.hasTree && link("a", `tree/test/${finding.test}`, "Show in the tree"),
    ),
    excerpt(finding.place, 2),
    object && make("p", prose(object.text), " comes from ", placeLink(object.place, index)),
    freed && make("p", "It is freed at ", placeLink(freed.place, index)),
    make(
      "div.columns",
      section("Input", make("pre.input", finding.input.join("\n"))),
      section("Stack", table(frames)),
    ),
    finding.path.length > 0 && section("Path", make("div.path", pathOf(finding, index))),
    section("Replay", copyable(finding.replay)),
  );
}

function findingsView([indexText]) {
  if (!report.findings.length)
    return report.complete
      ? make("p.empty", `No bug, for ${report.sizes}.`)
      : make("p.empty", "No bug so far. ", link("a", "run", "The exploration is incomplete."));
  const chosen = report.findings[indexText] ? Number(indexText) : 0;
  const entries = report.findings.map((finding, i) =>
    link(
      i === chosen ? "a.entry.chosen" : "a.entry",
      `findings/${i}`,
      make("div.name", finding.kind, finding.isNew && make("span.kind", "new")),
      make("div.faint", finding.place && placeName(finding.place)),
    ),
  );
  return make("div.panes", make("aside", entries), findingDetail(report.findings[chosen], chosen));
}
