// The sources, with coverage, sites and findings. Only the blocks of lines in sight are built.

// As Coverage::Mark.
const [REACHED, DELEGATED, REFUTED, FIRST_SITE] = [1, 2, 4, 8];
const SITE_REASONS = [
  "it may touch input",
  "its values may differ from path to path",
  "it has an access that is not provably in bounds",
  "it makes a pointer for such an access",
];
const BRANCH_STATES = {
  reached: "reached",
  unseen: "in code that ran natively",
  refuted: "refuted: no input took it on any path that asked",
  missed: "not reached",
};
const LINES_IN_BLOCK = 100;
const LINE_HEIGHT = 20;
const KEYWORDS = `auto bool break case catch char class const constexpr continue default delete do
  double else enum extern false float for goto if inline int long namespace new nullptr operator
  private protected public return short signed sizeof static struct switch template this throw true
  try typedef typename union unsigned using virtual void volatile while`.split(/\s+/);
const TOKEN = new RegExp(
  String.raw`(\/\/.*|\/\*.*?(?:\*\/|$))|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\b\d[\w.]*)|` +
    String.raw`(^\s*#\s*\w+|\b(?:${KEYWORDS.join("|")})\b)`,
  "g",
);

function stateOf(marks) {
  if (marks & REACHED) return "reached";
  if (marks & DELEGATED) return "unseen";
  return marks & REFUTED ? "refuted" : "missed";
}

/** The stretches of a line that have a colour, and whether it ends inside a comment. */
function tokensOf(line, startsInComment) {
  const shift = startsInComment ? 2 : 0;
  const tokens = [];
  let isOpen = false;
  for (const match of (startsInComment ? `/*${line}` : line).matchAll(TOKEN)) {
    const name = match[1] ? "comment" : match[2] ? "literal" : "keyword";
    const from = match.index - shift;
    tokens.push({ from: Math.max(from, 0), to: from + match[0].length, name });
    isOpen = match[0].startsWith("/*") && !match[0].slice(2).endsWith("*/");
  }
  return { tokens, isOpen };
}

function startsInComment(file, number) {
  file.inComment ??= [false];
  for (let i = file.inComment.length; i < number; ++i) {
    const [line, isOpen] = [file.lines[i - 1], file.inComment[i - 1]];
    file.inComment.push((isOpen || line.includes("/*")) && tokensOf(line, isOpen).isOpen);
  }
  return file.inComment[number - 1];
}

/** One line in colours. `span` is the part to mark, if it has one. */
function codeOf(file, number, span = {}) {
  const line = file.lines[number - 1];
  const { tokens } = tokensOf(line, startsInComment(file, number));
  const part = (from, to) => {
    const pieces = [];
    for (const token of tokens.filter((each) => each.to > from && each.from < to)) {
      const [start, end] = [Math.max(token.from, from), Math.min(token.to, to)];
      pieces.push(line.slice(from, start), make(`span.${token.name}`, line.slice(start, end)));
      from = end;
    }
    return [...pieces, line.slice(from, to)];
  };
  if (!(span.from < span.to)) return make("code", part(0, line.length));
  const marked = make("mark", part(span.from, span.to));
  return make("code", part(0, span.from), marked, part(span.to, line.length));
}

/** The line of a place and so many around it. Nothing if the source is not there. */
function excerpt(place, around = 0) {
  const file = place && report.files[place.file];
  if (!file || place.line < 1 || place.line > file.lines.length) return null;
  const rows = [];
  const last = Math.min(place.line + around, file.lines.length);
  for (let number = Math.max(place.line - around, 1); number <= last; ++number) {
    const isOwn = number === place.line;
    const code = codeOf(file, number, isOwn ? place : {});
    rows.push(
      make(isOwn && around ? "div.line.faulty" : "div.line", make("span.number", number), code),
    );
  }
  return make("div.excerpt", rows);
}

function branchesOf(decision) {
  const chip = (text, state, title) => withFields(make(`span.chip.${state}`, text), { title });
  const states = decision.branches.map(stateOf);
  const subject = decision.condition.replaceAll("`", "") || "the condition, less any ! before it,";
  const names = decision.labels.length
    ? decision.labels
    : [`${subject} is true`, `${subject} is false`];
  const titles = states.map((state, i) => `${names[i]}: ${BRANCH_STATES[state]}`);
  const shortName = subject.replace(/^a condition /, "");
  if (!decision.labels.length)
    return make(
      "span.decision",
      decision.condition && withFields(make("code.condition", shortName), { title: subject }),
      states.map((state, i) => chip("TF"[i], state, titles[i])),
    );
  const reached = states.filter((state) => state === "reached").length;
  const worst = ["missed", "unseen", "refuted", "reached"].find((state) => states.includes(state));
  return make(
    "span.decision",
    chip(`${reached} of ${states.length} cases`, worst, titles.join("\n")),
  );
}

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return groups;
}

/** What is said below lines: each finding, and the steps to the chosen one. */
function remarksFor(fileIndex, chosen) {
  const path = (findingCalled(chosen)?.path ?? []).map((step, i) => ({ ...step, number: i + 1 }));
  // A loop takes the same step again and again.
  const repeats = grouped(path, (step) => JSON.stringify([step.place, step.text]));
  const steps = [...repeats.values()].map((same) => ({
    place: same[0].place,
    render: () =>
      make(
        "div.remark",
        same.map((step) => make("span.step", step.number)),
        prose(same[0].text),
      ),
  }));
  const findings = report.findings.map((finding) => ({
    place: finding.place,
    isFinding: true,
    render: () =>
      make(
        "div.remark.bug",
        link("a.kind", `findings/${finding.id}`, finding.kind),
        " ",
        prose(finding.text),
      ),
  }));
  const own = [...steps, ...findings].filter((remark) => remark.place?.file === fileIndex);
  return grouped(own, (remark) => remark.place.line);
}

function listing(fileIndex, target, chosen) {
  const file = report.files[fileIndex];
  const marks = new Map(file.marks);
  const decisions = grouped(file.decisions, (decision) => decision.line);
  const remarks = remarksFor(fileIndex, chosen);

  function rowsOf(number) {
    const reasons = SITE_REASONS.filter((_, i) => marks.get(number) & (FIRST_SITE << i));
    const site = make(
      "span.site",
      reasons.length > 0 && (marks.get(number) & FIRST_SITE ? "●" : "○"),
    );
    if (reasons.length) site.title = `A site: ${reasons.join("; ")}`;
    const said = remarks.get(number) ?? [];
    const finding = said.find((remark) => remark.isFinding);
    const row = make(
      "div.line",
      // Tab would take thousands of stops to get through a file.
      withFields(link("a.number", sourceRoute(fileIndex, number, chosen), number), {
        tabIndex: -1,
      }),
      site,
      codeOf(file, number, finding?.place),
      make("span.branches", (decisions.get(number) ?? []).map(branchesOf)),
    );
    if (marks.has(number)) row.classList.add(stateOf(marks.get(number)));
    row.classList.toggle("faulty", Boolean(finding));
    row.classList.toggle("target", number === target);
    return [row, ...said.map((remark) => remark.render())];
  }

  const whole = make("div.listing");
  const firstLines = new Map();
  const sight = new IntersectionObserver(
    (entries) => entries.forEach((entry) => entry.isIntersecting && fill(entry.target)),
    { root: whole, rootMargin: "500px" },
  );
  function fill(block) {
    sight.unobserve(block);
    if (block.firstChild) return;
    const first = firstLines.get(block);
    const end = Math.min(first + LINES_IN_BLOCK, file.lines.length + 1);
    for (let number = first; number < end; ++number) block.append(...rowsOf(number));
  }
  for (let first = 1; first <= file.lines.length; first += LINES_IN_BLOCK) {
    const block = whole.appendChild(make("div"));
    const count = Math.min(LINES_IN_BLOCK, file.lines.length + 1 - first);
    block.style.minHeight = `${count * LINE_HEIGHT}px`;
    firstLines.set(block, first);
    if (Math.abs(first - target) < 2 * LINES_IN_BLOCK) fill(block);
    else sight.observe(block);
  }
  return whole;
}

function fileEntry(file, index, isChosen, finding) {
  const reached = file.marks.filter(([, marks]) => marks & REACHED).length;
  const bugs = report.findings.filter((each) => each.place?.file === index).length;
  return link(
    isChosen ? "a.entry.chosen" : "a.entry",
    sourceRoute(index, "", finding),
    make("div.name", fileName(file), bugs > 0 && make("span.kind", counted(bugs, "bug"))),
    file.marks.length > 0 &&
      make(
        "div.faint",
        bar(reached / file.marks.length),
        `${reached} of ${file.marks.length} lines`,
      ),
  );
}

function sourceView([name, lineText, chosen = ""]) {
  const listed = [...report.files.keys()]
    .filter((i) => report.files[i].lines.length || report.files[i].marks.length)
    .sort((one, other) => report.files[one].name.localeCompare(report.files[other].name));
  if (!listed.length) return make("p.empty", "No source is as it was when it was analyzed.");
  const finding = findingCalled(chosen);
  const index = name ? listed.find((i) => report.files[i].name === name) : listed[0];
  const entries = make(
    "aside",
    listed.map((i) => fileEntry(report.files[i], i, i === index, chosen)),
  );
  if (index === undefined) return make("div.panes", entries, make("article", staleLink("a file")));
  const file = report.files[index];
  const key = legend(
    ["reached", "reached"],
    ["missed", "not reached"],
    ["refuted", "refuted"],
    ["unseen", "ran natively, unseen"],
  );
  key.append(make("span", "● site of input"), make("span", "○ other site"));
  const body = file.lines.length
    ? listing(index, Number(lineText), chosen)
    : make("p.empty", "This file has changed since it was analyzed, or cannot be read.");
  return make(
    "div.panes",
    entries,
    make(
      "div.source",
      make("div.heading", make("h2", file.name), file.marks.length > 0 && key),
      finding &&
        make(
          "p.following.faint",
          "The numbered steps lead to ",
          link(
            "a",
            `findings/${chosen}`,
            finding.kind,
            finding.place && ` at ${placeName(finding.place)}`,
          ),
          ".",
        ),
      chosen && !finding && staleLink("a finding"),
      body,
    ),
  );
}
