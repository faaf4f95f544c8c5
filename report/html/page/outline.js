// The execution tree as an outline, with the reasons for its merges and refuted branches.

/** A loop's first turns are shown, and the others fold if there are enough of them. */
const TURNS_SHOWN = 2;
const FEWEST_FOLDED = 4;

/** Those of a step with this letter of Tree::Reason. */
const reasonsOf = (step, letter) =>
  step.because.filter((line) => line[0] === letter).map((line) => line.slice(1));

function forksUp(tree, node, count) {
  for (; count > 0 && node > 0; --count) node = tree.parent[node];
  return node;
}

/** Counts how often the path to a node has forked at each decision. */
function visitsBefore(tree, node) {
  const visits = new Map();
  for (const each of nodesDownTo(tree, node)) countVisit(visits, stepAt(tree, tree.parent[each]));
  return visits;
}

function countVisit(visits, step) {
  const count = (visits.get(keyOf(step)) ?? 0) + 1;
  visits.set(keyOf(step), count);
  return count;
}

const turnMark = (count) => count > 1 && make("span.turn", `${ordinal(count)} time`);

const reasonList = (lead, items) =>
  make(
    "div.reasons",
    make("p", lead),
    items.length > 0 &&
      make(
        "ul",
        items.map((item) => make("li", item)),
      ),
  );

function whyRefuted(tree, node, step) {
  const forks = reasonsOf(step, "u")
    .reverse()
    .map((count) => {
      const side = forksUp(tree, node, count - 1);
      if (side === 0) return null;
      const fork = stepAt(tree, tree.parent[side]);
      return [
        link("a", treeRoute(tree, side), prose(wayInto(tree, side))),
        " ",
        turnMark(visitsBefore(tree, side).get(keyOf(fork))),
        " ",
        placeLink(fork.place),
      ];
    });
  const others = reasonsOf(step, "c")
    .filter(Boolean)
    .map((text) => make("code", text));
  const all = [...forks.filter(Boolean), ...others];
  return all.length
    ? reasonList("It conflicts with what holds on this path:", all)
    : reasonList(
        "No input could give that answer, with the values that this path has computed.",
        [],
      );
}

function whyMerged(tree, node, step) {
  if (reasonsOf(step, "l").length)
    return reasonList(
      "This turn of the loop starts as an earlier one did, so nothing new can follow.",
      [],
    );
  const [, up, down] = /^(\d+)([tf]*)$/.exec(reasonsOf(step, "w")[0]) ?? [];
  const other = up && walkDown(tree, forksUp(tree, node, Number(up)), down);
  const partner =
    other >= 0 ? link("a.partner", treeRoute(tree, other), "Another path") : "Another path";
  const guards = reasonsOf(step, "g").map((text) => make("code.formula", text));
  const pins = reasonsOf(step, "p").join(", ");
  const needs = [
    ...guards,
    pins && ["what is read of these is the same as on that path: ", prose(pins)],
  ].filter(Boolean);
  const lead = [partner, " came here before, and all that can follow was explored. "];
  lead.push(
    needs.length
      ? "That rests only on the following, which holds here too:"
      : "That rests on no value at all.",
  );
  return reasonList(lead, needs);
}

function whyOf(step, explain) {
  if (!step?.because.length) return null;
  const details = folded(make("summary", "why"), explain);
  details.classList.add("why");
  return details;
}

function summaryOf(tree, node) {
  const { b, refuted } = tree.totals;
  return [
    make(
      "span.faint",
      countsAt(tree, node),
      refuted[node] > 0 && `, ${formatNumber(refuted[node])} refuted`,
    ),
    b[node] > 0 && make("span.kind", `${formatNumber(b[node])} with a bug`),
  ];
}

/** A check that no input passes is shown as its bug. */
const isLeaf = (tree, node) => tree.ends[node] !== "f" || tree.ends[tree.falseSide(node)] === "i";

/** Many paths may have one bug, and its finding has the input of only one of them. */
function bugOf(step, test) {
  const finding = report.findings.find(
    (each) =>
      each.kind === step.text &&
      each.place?.file === step.place?.file &&
      each.place?.line === step.place?.line,
  );
  if (finding && finding.test === test)
    return [link("a.end.bug", `findings/${finding.id}`, step.text)];
  return [
    make("span.end.bug", step.text),
    finding && link("a.other", `findings/${finding.id}`, "reported with another input"),
  ];
}

function leafOf(tree, node) {
  const end = tree.ends[node];
  if (end === "f") return leafOf(tree, node + 1);
  if (!ENDS[end]) return [make("span.faint", "no input")];
  const [test, status, input] = (tree.test[node] || "").split("\t");
  const step = stepAt(tree, end === "b" ? tree.parent[node] : node);
  return [
    ...(end === "b" && step
      ? bugOf(step, test)
      : [make(`span.end.${ENDS[end].name}`, `${ENDS[end].label} ${status ?? ""}`.trim())]),
    "mb".includes(end) && step?.place && make("span.faint", "at ", placeLink(step.place)),
    end === "m" && whyOf(step, () => whyMerged(tree, node, step)),
    test && inputOf(input, test),
  ];
}

function notesOf(tree, node) {
  return tree.noteLists[tree.notes[node]].map((note) => {
    const step = tree.steps[note >> 1];
    const said =
      step.kind === "g"
        ? [make("span.end.open", "gap"), make("span", prose(step.text))]
        : [
            make("span.end.refuted", "refuted"),
            make("span", prose(`${step.text} cannot be ${!(note & 1)}`)),
          ];
    return make(
      "div.row.note",
      said,
      placeLink(step.place),
      whyOf(step, () => whyRefuted(tree, node, step)),
    );
  });
}

/** Reads like code with early returns: the smaller side is nested, and the larger goes on below. */
function spineFrom(tree, node) {
  const { leaves } = tree.totals;
  const visits = visitsBefore(tree, node);
  const seenHere = new Map();
  const forks = [];
  while (!isLeaf(tree, node)) {
    const step = stepAt(tree, node);
    const answer = leaves[node + 1] <= leaves[tree.falseSide(node)];
    const isRepeat = countVisit(seenHere, step) > TURNS_SHOWN;
    forks.push({ node, step, answer, isRepeat, visit: countVisit(visits, step) });
    node = sideOf(tree, node, !answer);
  }
  return { forks, last: node };
}

function* rowsOfFork(tree, { node, step, answer, visit }, opens) {
  yield* notesOf(tree, node);
  const side = sideOf(tree, node, answer);
  const heading = [
    make("span", "if ", prose(sideText(step, answer))),
    turnMark(visit),
    placeLink(step.place),
  ];
  if (isLeaf(tree, side) && !tree.noteLists[tree.notes[side]].length)
    yield make("div.row", heading, leafOf(tree, side));
  else
    yield folded(
      make("summary.row", heading, summaryOf(tree, side)),
      () => outline(tree, side, opens),
      opens || tree.totals.leaves[side] === 1,
    );
}

function foldedTurns(tree, forks, opens) {
  const [first, last] = [forks[0], forks.at(-1)];
  const turns = forks.filter((fork) => keyOf(fork.step) === keyOf(first.step));
  const bugs = tree.totals.b[first.node] - tree.totals.b[sideOf(tree, last.node, !last.answer)];
  function* rows() {
    for (const fork of forks) yield* rowsOfFork(tree, fork, opens);
  }
  return folded(
    make(
      "summary.row.turns",
      make("span", `${counted(turns.length, "more turn")} at `, prose(first.step.text)),
      make("span.faint", counted(forks.length, "fork")),
      bugs > 0 && make("span.kind", `${formatNumber(bugs)} with a bug`),
    ),
    () => pagedRows(rows()),
  );
}

function* rowsFrom(tree, node, opens) {
  const { forks, last } = spineFrom(tree, node);
  for (let first = 0, end; first < forks.length; first = end) {
    for (end = first + 1; forks[first].isRepeat && forks[end]?.isRepeat;) ++end;
    const run = forks.slice(first, end);
    if (run.length >= FEWEST_FOLDED) yield foldedTurns(tree, run, opens);
    else for (const fork of run) yield* rowsOfFork(tree, fork, opens);
  }
  yield* notesOf(tree, last);
  yield make(
    "div.row",
    make("span.faint", forks.length ? "otherwise" : "then"),
    leafOf(tree, last),
  );
}

const pagedRows = (rows) => paged(make("div.outline"), () => rows.next().value);
const outline = (tree, node, opens) => pagedRows(rowsFrom(tree, node, opens));
