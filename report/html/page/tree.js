// The execution tree. Its map and its outline show only what fits, so their cost does not grow
// with the number of paths. A node is an index: a fork's true side is the node after it.

/** By the letters of Tree::End. */
const ENDS = {
  x: { name: "exit", label: "exit" },
  m: { name: "merged", label: "merged" },
  b: { name: "bug", label: "bug" },
  o: { name: "open", label: "not followed" },
  p: { name: "excluded", label: "more paths, for which the suite has no room" },
  a: { name: "excluded", label: "ruled out by the harness" },
};
const LEAVES_SHOWN_OPEN = 24;
const FORKS_IN_TRAIL = 12;

/** The same for each visit of a decision. */
const keyOf = (step) => (step.key ??= JSON.stringify([step.kind, step.place, step.text]));

let loadedTree;
function loadTree() {
  if (loadedTree) return loadedTree;
  const tree = readData("tree-data");
  const column = () => new Uint32Array(tree.ends.length);
  const totals = Object.fromEntries(
    [...Object.keys(ENDS), "leaves", "refuted", "nodes"].map((key) => [key, column()]),
  );
  const columns = Object.values(totals);
  // Workers may have given one refutation different reasons.
  tree.noteLists = tree.noteLists.map((notes) => {
    const keys = notes.map((note) => keyOf(tree.steps[note >> 1]) + (note & 1));
    return notes.filter((_, i) => keys.indexOf(keys[i]) === i);
  });
  const refutedIn = tree.noteLists.map(
    (notes) => notes.filter((note) => tree.steps[note >> 1].kind === "c").length,
  );
  tree.parent = column();
  tree.falseSide = (node) => node + 1 + totals.nodes[node + 1];
  for (let node = tree.ends.length - 1; node >= 0; --node) {
    const end = tree.ends[node];
    totals.nodes[node] = 1;
    totals.refuted[node] = refutedIn[tree.notes[node]];
    if (ENDS[end]) totals[end][node] = totals.leaves[node] = 1;
    if (end !== "f") continue;
    const other = tree.falseSide(node);
    tree.parent[node + 1] = tree.parent[other] = node;
    for (const each of columns) each[node] += each[node + 1] + each[other];
  }
  tree.ended = (node) => totals.x[node] + totals.m[node] + totals.b[node];
  // Several ends are one path if they differ only in forks that are no decisions of the source.
  tree.unit = tree.ended(0) === report.numbers.paths ? "path" : "end";
  return (loadedTree = Object.assign(tree, { totals }));
}

const stepAt = (tree, node) => tree.steps[tree.step[node]];

/** What holds on one side of a step. */
function sideText(step, answer) {
  if (step.kind === "b") return `the check for ${step.text} ${answer ? "fails" : "passes"}`;
  if (step.kind === "s") return `${step.text} goes ${answer ? "one way" : "the other way"}`;
  return `${step.text} is ${answer}`;
}

const isTrueSide = (tree, node) => node === tree.parent[node] + 1;
const sideOf = (tree, node, answer) => (answer ? node + 1 : tree.falseSide(node));
/** What holds at a node, by the fork above it. */
const wayInto = (tree, node) => sideText(stepAt(tree, tree.parent[node]), isTrueSide(tree, node));

/** From a side of the root down to the node. */
function nodesDownTo(tree, node) {
  const nodes = [];
  for (; node > 0; node = tree.parent[node]) nodes.push(node);
  return nodes.reverse();
}

/** The sides that lead to the node, as bits, and a hash of what they say. */
function treeRoute(tree, node) {
  let [bits, hash] = [1n, 0];
  for (const each of nodesDownTo(tree, node)) {
    bits = 2n * bits + BigInt(isTrueSide(tree, each));
    for (const c of wayInto(tree, each)) hash = (Math.imul(hash, 31) + c.codePointAt(0)) >>> 0;
  }
  return node === 0 ? "tree" : `tree/${bits.toString(16)}/${hash.toString(36)}`;
}

/** `sides` has `t` or `f` for each fork. Nothing if the tree ends before. */
function walkDown(tree, node, sides) {
  for (const side of sides) {
    if (tree.ends[node] !== "f") return undefined;
    node = sideOf(tree, node, side === "t");
  }
  return node;
}

function nodeCalled(tree, [way, detail]) {
  if (!way) return 0;
  if (way === "test")
    return tree.parent[tree.test.findIndex((each) => each && each.startsWith(detail))];
  if (!/^[0-9a-f]+$/.test(way)) return undefined;
  const sides = [...BigInt(`0x${way}`).toString(2).slice(1)].map((bit) => "ft"[bit]);
  const node = walkDown(tree, 0, sides);
  return node !== undefined && treeRoute(tree, node) === `tree/${way}/${detail}` ? node : undefined;
}

function countsAt(tree, node) {
  const { m, o, a } = tree.totals;
  const ended = tree.ended(node);
  return [
    ended > 0 && counted(ended, tree.unit) + (m[node] ? ` (${formatNumber(m[node])} merged)` : ""),
    o[node] > 0 && `${formatNumber(o[node])} not followed`,
    a[node] > 0 && `${formatNumber(a[node])} ruled out`,
  ]
    .filter(Boolean)
    .join(", ");
}

/** How the tree's counts add up to those of the header and of the verdict. */
function accountOf(tree) {
  const { paths } = report.numbers;
  const [ended, open] = [tree.ended(0), tree.totals.o[0]];
  const sentences = [`${counted(paths, "path")} came to an exit, a bug or a merge.`];
  if (ended > paths)
    sentences.push(
      `The tree has ${formatNumber(ended)} such ends, as it also forks within operations and library calls.`,
    );
  if (ended < paths) sentences.push(`The tree has ${formatNumber(ended)} of them.`);
  // Only the verdict has their number: the open paths themselves are not read for a report.
  const stated = /with (\d+) paths? unfinished/.exec(report.incompleteBecause.at(-1)?.text);
  const unfinished = Math.min(stated?.[1] ?? 0, open);
  if (tree.totals.p[0] > 0) sentences.push("The suite keeps only the top of so large a tree.");
  else if (unfinished > 0)
    sentences.push(`The run stopped with ${formatNumber(unfinished)} unfinished.`);
  if (open > unfinished)
    sentences.push(
      `It ${report.partial ? "left to other parts or " : ""}gave up ${formatNumber(open - unfinished)}.`,
    );
  return make("p.account", sentences.join(" "));
}

/** The last forks on the way from the root, each as a link. */
function trailTo(tree, node) {
  const nodes = nodesDownTo(tree, node);
  return make(
    "p.trail",
    link("a", "tree", "All paths"),
    nodes.length > FORKS_IN_TRAIL && " › …",
    nodes
      .slice(-FORKS_IN_TRAIL)
      .map((each) => [" › ", link("a", treeRoute(tree, each), prose(wayInto(tree, each)))]),
  );
}

function treeView(route) {
  if (!report.hasTree)
    return make("p.empty", prose("This suite has no tree. `breakpath update` adds one."));
  const tree = loadTree();
  const wanted = nodeCalled(tree, route);
  const root = wanted ?? 0;
  const canvas = make("canvas");
  canvas.setAttribute("aria-label", "A map of the paths");
  new ResizeObserver(() => canvas.isConnected && drawMap(tree, root, canvas)).observe(canvas);
  const ends = Object.entries(ENDS).filter(([end]) => tree.totals[end][root] > 0);
  return make(
    "article.tree",
    wanted === undefined && staleLink("a path"),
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
    root === 0 && accountOf(tree),
    canvas,
    make(
      "p.faint",
      "Each bar is a fork, as wide as its share of the paths. Click one to look closer.",
    ),
    outline(tree, root, tree.totals.leaves[root] <= LEAVES_SHOWN_OPEN),
  );
}
