// The execution tree, as a map and as an outline. Both show only what fits, so their cost does not
// grow with the number of paths. A node is an index: a fork's true side is the node after it.

/** By the letters of Tree::End. */
const ENDS = {
  x: { name: "exit", label: "exit" },
  m: { name: "merged", label: "merged" },
  b: { name: "bug", label: "bug" },
  o: { name: "open", label: "not followed" },
  a: { name: "excluded", label: "ruled out by the harness" },
};
const LEVELS_IN_MAP = 14;
const PATHS_SHOWN_OPEN = 24;

let loadedTree;
function loadTree() {
  if (loadedTree) return loadedTree;
  const tree = readData("tree-data");
  const column = () => new Uint32Array(tree.ends.length);
  const totals = Object.fromEntries(
    [...Object.keys(ENDS), "paths", "refuted", "nodes"].map((key) => [key, column()]),
  );
  const columns = Object.values(totals);
  const refutedIn = tree.noteLists.map(
    (notes) => notes.filter((note) => tree.steps[note >> 1].kind === "c").length,
  );
  tree.parent = column();
  tree.falseSide = (node) => node + 1 + totals.nodes[node + 1];
  for (let node = tree.ends.length - 1; node >= 0; --node) {
    const end = tree.ends[node];
    totals.nodes[node] = 1;
    totals.refuted[node] = refutedIn[tree.notes[node]];
    if (ENDS[end]) totals[end][node] = totals.paths[node] = 1;
    if (end !== "f") continue;
    const other = tree.falseSide(node);
    tree.parent[node + 1] = tree.parent[other] = node;
    for (const each of columns) each[node] += each[node + 1] + each[other];
  }
  return (loadedTree = Object.assign(tree, { totals }));
}

const stepAt = (tree, node) => tree.steps[tree.step[node]];

/** What holds on one side of a step. */
function sideText(step, answer) {
  if (step.kind === "b") return `the check for ${step.text} ${answer ? "fails" : "passes"}`;
  if (step.kind === "s") return `${step.text} goes ${answer ? "one way" : "the other way"}`;
  return `${step.text} is ${answer}`;
}

function summaryOf(tree, node) {
  const { paths, b, m, o, refuted } = tree.totals;
  const parts = [
    [m, "merged"],
    [o, "not followed"],
    [refuted, "refuted"],
  ]
    .filter(([counts]) => counts[node])
    .map(([counts, text]) => `, ${formatNumber(counts[node])} ${text}`);
  return [
    make("span.faint", counted(paths[node], "path"), parts),
    b[node] > 0 && make("span.kind", `${formatNumber(b[node])} with a bug`),
  ];
}

/** A check that no input passes is shown as its bug. */
const isLeaf = (tree, node) => tree.ends[node] !== "f" || tree.ends[tree.falseSide(node)] === "i";

function leafOf(tree, node) {
  const end = tree.ends[node];
  if (end === "f") return [...leafOf(tree, node + 1), placeLink(stepAt(tree, node).place)];
  if (!ENDS[end]) return [make("span.faint", "no input")];
  const [test, status, input] = (tree.test[node] || "").split("\t");
  const step = end === "b" ? stepAt(tree, tree.parent[node]) : stepAt(tree, node);
  const finding =
    end === "b"
      ? report.findings.findIndex(
          (each) =>
            each.kind === step?.text &&
            each.place?.file === step.place?.file &&
            each.place?.line === step.place?.line,
        )
      : -1;
  const text = end === "b" ? step?.text : `${ENDS[end].label} ${status ?? ""}`.trim();
  return [
    finding >= 0
      ? link("a.end.bug", `findings/${finding}`, text)
      : make(`span.end.${ENDS[end].name}`, text),
    end === "m" && step?.place && make("span.faint", "at ", placeLink(step.place)),
    test && withFields(make("code.preview", input), { title: `tests/${test}.json` }),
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
    return make("div.row.note", said, placeLink(step.place));
  });
}

/** Reads like code with early returns: the smaller side is nested, and the larger goes on below. */
function* rowsFrom(tree, node, opens) {
  const { paths } = tree.totals;
  for (let isFirst = true; ; isFirst = false) {
    yield* notesOf(tree, node);
    if (isLeaf(tree, node)) {
      yield make("div.row", make("span.faint", isFirst ? "then" : "otherwise"), leafOf(tree, node));
      return;
    }
    const other = tree.falseSide(node);
    const step = stepAt(tree, node);
    const answer = paths[node + 1] <= paths[other];
    const side = answer ? node + 1 : other;
    const heading = [make("span", "if ", prose(sideText(step, answer))), placeLink(step.place)];
    if (isLeaf(tree, side) && !tree.noteLists[tree.notes[side]].length) {
      yield make("div.row", heading, leafOf(tree, side));
    } else {
      const details = make("details", make("summary.row", heading, summaryOf(tree, side)));
      const fill = () => {
        if (details.children.length === 1) details.append(outline(tree, side, opens));
      };
      details.ontoggle = fill;
      details.open = opens || paths[side] === 1;
      if (details.open) fill();
      yield details;
    }
    node = answer ? other : node + 1;
  }
}

function outline(tree, node, opens) {
  const rows = rowsFrom(tree, node, opens);
  return paged(make("div.outline"), () => rows.next().value);
}

/** Each node lies below its parent, as wide as its share of the paths. A leaf reaches the bottom. */
function drawMap(tree, root, canvas) {
  const { totals } = tree;
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const variable = (name) => style.getPropertyValue(`--${name}`);
  withFields(pen, {
    font: `11px ${variable("mono")}`,
    textAlign: "center",
    textBaseline: "middle",
  });

  const boxes = [{ node: root, left: 0, width, level: 0 }];
  for (const box of boxes) {
    box.isSplit = tree.ends[box.node] === "f" && box.width >= 3 && box.level < LEVELS_IN_MAP - 1;
    let left = box.left;
    for (const node of box.isSplit ? [box.node + 1, tree.falseSide(box.node)] : []) {
      const share = (box.width * totals.paths[node]) / totals.paths[box.node];
      if (share > 0) boxes.push({ node, left, width: share, level: box.level + 1 });
      left += share;
    }
  }
  const rowHeight = height / (boxes.at(-1).level + 1);
  const paint = (name, left, top, across, down) => {
    pen.fillStyle = variable(name);
    pen.fillRect(left, top, across > 3 ? across - 1 : across, down);
  };
  for (const box of boxes) {
    box.top = box.level * rowHeight;
    box.bottom = box.isSplit ? box.top + rowHeight : height;
    if (box.isSplit) paint("fork", box.left, box.top, box.width, rowHeight - 1);
    const label = box.isSplit && rowHeight >= 14 && stepAt(tree, box.node).text.replaceAll("`", "");
    if (label && pen.measureText(label).width + 12 < box.width) {
      pen.fillStyle = variable("ink");
      pen.fillText(label, box.left + box.width / 2, box.top + rowHeight / 2);
    }
    let top = box.top;
    for (const [end, { name }] of box.isSplit ? [] : Object.entries(ENDS)) {
      const down = ((height - box.top) * totals[end][box.node]) / totals.paths[box.node];
      if (down > 0) paint(name, box.left, top, box.width, down);
      top += down;
    }
  }
  // One path in thousands is too thin to see.
  for (const box of boxes.filter((each) => !each.isSplit && totals.b[each.node] > 0))
    paint("bug", Math.min(box.left, width - 3), height - 6, 3, 6);

  const nodeAt = ({ offsetX: x, offsetY: y }) =>
    boxes.find((box) => x >= box.left && x < box.left + box.width && y >= box.top && y < box.bottom)
      ?.node;
  canvas.onclick = (event) => (location.hash = `tree/${nodeAt(event) ?? root}`);
  canvas.onmousemove = (event) => {
    const node = nodeAt(event) ?? root;
    const way = node
      ? sideText(stepAt(tree, tree.parent[node]), node === tree.parent[node] + 1)
      : "all";
    canvas.title = `${way}: ${counted(totals.paths[node], "path")}`;
  };
}

/** The last forks on the way from the root, each as a link. */
function trailTo(tree, node) {
  const links = [];
  for (; node > 0 && links.length < 12; node = tree.parent[node]) {
    const parent = tree.parent[node];
    links.unshift([
      " › ",
      link("a", `tree/${node}`, prose(sideText(stepAt(tree, parent), node === parent + 1))),
    ]);
  }
  return make("p.trail", link("a", "tree/0", "All paths"), node > 0 && " › …", links);
}

function treeView([nodeText, test]) {
  if (!report.hasTree)
    return make("p.empty", prose("This suite has no tree. `breakpath update` adds one."));
  const tree = loadTree();
  const wanted = test
    ? tree.parent[tree.test.findIndex((each) => each && each.startsWith(test))]
    : Number(nodeText);
  const root = tree.ends[wanted] ? wanted : 0;
  const canvas = make("canvas");
  canvas.setAttribute("aria-label", "A map of the paths");
  new ResizeObserver(() => canvas.isConnected && drawMap(tree, root, canvas)).observe(canvas);
  const ends = Object.entries(ENDS).filter(([end]) => tree.totals[end][root] > 0);
  return make(
    "article.tree",
    make(
      "div.heading",
      trailTo(tree, root),
      legend(
        ...ends.map(([end, { name, label }]) => [
          name,
          `${label}: ${formatNumber(tree.totals[end][root])}`,
        ]),
      ),
    ),
    canvas,
    make(
      "p.faint",
      "Each bar is a fork, as wide as its share of the paths. Click one to look closer.",
    ),
    outline(tree, root, tree.totals.paths[root] <= PATHS_SHOWN_OPEN),
  );
}
