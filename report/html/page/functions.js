// Coverage by function.

/** In the order of FunctionCoverage::State. */
const FUNCTION_TITLES = [
  "Never reached",
  "Reached",
  "May have run natively, unseen",
  "No call leads to them",
];

function functionRow(each) {
  const share = ([reached, all], noun) =>
    make("span.share.faint", all > 0 && [bar(reached / all), `${reached} of ${all} ${noun}`]);
  return [
    make("span.function", make("code", each.name), " ", placeLink(each.place)),
    share(each.lines, "lines"),
    share(each.branches, "branches"),
  ];
}

function functionsView() {
  if (!report.functions.length)
    return make(
      "p.empty",
      prose("This suite has no record of coverage. `breakpath update` adds one."),
    );
  const missed = ({ lines, branches }) => lines[1] - lines[0] + branches[1] - branches[0];
  const groups = FUNCTION_TITLES.map((title, state) => {
    const functions = report.functions
      .filter((each) => each.state === state)
      .sort((one, other) => missed(other) - missed(one));
    return (
      functions.length > 0 &&
      section(`${title} (${formatNumber(functions.length)})`, pagedList(functions, functionRow))
    );
  });
  return make(
    "article.functions",
    make(
      "p.faint",
      "In each group, the function with the most code that was not reached comes first.",
    ),
    groups,
  );
}
