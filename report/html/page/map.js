// The execution tree as a map.

const LEVELS_IN_MAP = 14;

/** Each node lies below its parent, as wide as its share of leaves. A leaf reaches the bottom. */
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
      const share = (box.width * totals.leaves[node]) / totals.leaves[box.node];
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
      const down = ((height - box.top) * totals[end][box.node]) / totals.leaves[box.node];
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
  canvas.onclick = (event) => (location.hash = treeRoute(tree, nodeAt(event) ?? root));
  canvas.onmousemove = (event) => {
    const node = nodeAt(event) ?? root;
    const way = node
      ? sideText(stepAt(tree, tree.parent[node]), node === tree.parent[node] + 1)
      : "all";
    canvas.title = `${way}: ${countsAt(tree, node)}`;
  };
}
