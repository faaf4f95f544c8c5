// The frame of the page. The address after # names the view, so links and the back button work.

const VIEWS = [
  { name: "findings", title: `Findings (${report.findings.length})`, render: findingsView },
  { name: "source", title: "Source", render: sourceView },
  { name: "functions", title: "Functions", render: functionsView },
  { name: "tree", title: "Tree", render: treeView },
  report.changes.length > 0 && { name: "update", title: "Update", render: updateView },
  { name: "run", title: "Run", render: runView },
  { name: "search", render: searchView },
].filter(Boolean);

function verdict() {
  const bugs = report.findings.filter((finding) => !finding.suppressed).length;
  const suppressed = report.findings.length - bugs;
  const tone = bugs ? "bad" : report.complete ? "good" : "unsure";
  const count =
    (bugs ? counted(bugs, "bug") : "No bug") +
    (suppressed ? ` besides ${suppressed} suppressed` : "");
  return make(
    "p",
    make(`strong.${tone}`, count, report.complete ? ". " : " so far. "),
    report.complete
      ? `The exploration is complete for ${report.partial ? "this part of the paths, with " : ""}${report.sizes}.`
      : link("a", "run", "The exploration is incomplete."),
  );
}

function figures() {
  const { numbers } = report;
  const figure = (value, text) => make("div", make("b", value), make("span.faint", text));
  const share = (name) =>
    numbers[name] > 0 &&
    figure(
      percent(numbers[`${name}_reached`], numbers[name]),
      `of ${formatNumber(numbers[name])} ${name}`,
    );
  return make(
    "div.figures",
    share("branches"),
    share("lines"),
    ["paths", "merged", "tests"].map((name) => figure(formatNumber(numbers[name]), name)),
  );
}

const tabs = new Map(
  VIEWS.filter((view) => view.title).map((view) => [view.name, link("a", view.name, view.title)]),
);
const searchBox = withFields(make("input"), {
  type: "search",
  placeholder: "Search (press /)",
  ariaLabel: "Search findings, functions and sources",
  onkeydown(event) {
    if (event.key === "Enter") location.hash = `search/${encodeURIComponent(searchBox.value)}`;
  },
});
const main = make("main");

const MOST_VISITS_KEPT = 30;
/** By entry of the history, the latest last: the view as it was left, so that Back finds it so. */
const visits = new Map();
let visit;

function leave() {
  const panes = [main, ...main.querySelectorAll("article, aside, .listing")];
  visit.scrolled = panes.map((pane) => [pane, pane.scrollTop]);
  visit.focused = main.contains(document.activeElement) ? document.activeElement : null;
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

/** The tabs lead back to the finding that was last chosen. */
function updateFrame(view, route) {
  tabs.forEach((tab, name) => tab.classList.toggle("chosen", name === view.name));
  if (view.name === "search") searchBox.value = route[0] ?? "";
  const finding =
    view.name === "source"
      ? findingCalled(route[2])
      : view.name === "findings" && (route[0] ? findingCalled(route[0]) : report.findings[0]);
  if (!finding) return;
  tabs.get("findings").href = `#findings/${finding.id}`;
  if (finding.place && report.files[finding.place.file].lines.length)
    tabs.get("source").href = `#${sourceRoute(finding.place.file, finding.place.line, finding.id)}`;
}

function show() {
  const [name, ...route] = location.hash.slice(1).split("/").map(decoded);
  const view = name ? VIEWS.find((each) => each.name === name) : VIEWS[0];
  if (visit) leave();
  if (!history.state) history.replaceState(Math.random(), "");
  const known = visits.get(history.state);
  visit = known ?? { element: view ? view.render(route) : make("article", staleLink("a view")) };
  visits.delete(history.state);
  visits.set(history.state, visit);
  if (visits.size > MOST_VISITS_KEPT) visits.delete(visits.keys().next().value);

  updateFrame(view ?? {}, route);
  main.replaceChildren(visit.element);
  main.scrollTop = 0;
  if (known) {
    for (const [pane, top] of known.scrolled) pane.scrollTop = top;
  } else {
    main.querySelector("aside .chosen")?.scrollIntoView({ block: "nearest" });
    main.querySelector(".target")?.scrollIntoView({ block: "center" });
  }
  // The keys scroll what has the focus, and Tab goes on from there.
  const content = withFields(main.querySelector(".listing, article") ?? main, { tabIndex: -1 });
  (known?.focused ?? content).focus({ preventScroll: true });
}

document.title = `${report.title} · breakpath`;
document.body.append(
  make(
    "header",
    make("div", make("h1", make("span.faint", "breakpath "), report.title), verdict()),
    figures(),
  ),
  make("nav", [...tabs.values()], searchBox),
  main,
);
addEventListener("hashchange", show);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target === searchBox) return;
  event.preventDefault();
  searchBox.select();
  searchBox.focus();
});
show();
