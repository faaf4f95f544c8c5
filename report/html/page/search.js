// The browser's search sees only what is built. This one sees all findings, functions and lines.

function searchView([query = ""]) {
  if (!query) return make("p.empty", "Type some text into the search box, and press Enter.");
  const pattern = new RegExp(
    query.replace(/[^\w\s]/g, (c) => (c < "\x80" ? `\\${c}` : c)),
    "i",
  );
  const findings = report.findings.filter((each) =>
    pattern.test([each.kind, each.text, each.test, ...each.input].join("\n")),
  );
  const functions = report.functions.filter((each) => pattern.test(each.name));
  const places = [];
  report.files.forEach(({ lines }, file) =>
    lines.forEach((text, i) => {
      const from = text.search(pattern);
      if (from >= 0) places.push({ file, line: i + 1, from, to: from + query.length });
    }),
  );
  const groups = [
    [
      "Findings",
      findings,
      (each) => [link("a.kind", `findings/${each.id}`, each.kind), make("span", prose(each.text))],
    ],
    ["Functions", functions, functionRow],
    ["Lines", places, (place) => make("div.stop", excerpt(place), placeLink(place))],
  ].filter(([, items]) => items.length);
  if (!groups.length) return make("p.empty", `No finding, function or line has “${query}”.`);
  return make(
    "article.results",
    groups.map(([title, items, render]) =>
      section(`${title} (${formatNumber(items.length)})`, pagedList(items, render)),
    ),
  );
}
