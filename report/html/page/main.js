// The frame of the page. The address after # names the view, so links and the back button work.

const VIEWS = [
  { name: "findings", title: `Findings (${report.findings.length})`, render: findingsView },
  { name: "source", title: "Source", render: sourceView },
  { name: "tree", title: "Tree", render: treeView },
  report.changes.length > 0 && { name: "update", title: "Update", render: updateView },
  { name: "run", title: "Run", render: runView },
].filter(Boolean);

function verdict() {
  const bugs = report.findings.length;
  const tone = bugs ? "bad" : report.complete ? "good" : "unsure";
  const count = bugs ? counted(bugs, "bug") : "No bug";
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

const tabs = VIEWS.map((view) => link("a", view.name, view.title));
const main = make("main");

function show() {
  const [name, ...route] = location.hash.slice(1).split("/");
  const view = VIEWS.find((each) => each.name === name) ?? VIEWS[0];
  tabs.forEach((tab, i) => tab.classList.toggle("chosen", VIEWS[i] === view));
  main.replaceChildren(view.render(route));
  main.querySelector("aside .chosen")?.scrollIntoView({ block: "nearest" });
  main.querySelector(".target")?.scrollIntoView({ block: "center" });
}

document.title = `${report.title} · breakpath`;
document.body.append(
  make(
    "header",
    make("div", make("h1", make("span.faint", "breakpath "), report.title), verdict()),
    figures(),
  ),
  make("nav", tabs),
  main,
);
addEventListener("hashchange", show);
show();
