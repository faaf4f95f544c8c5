// What all views are built from. Text only ever becomes a text node, so none of it is markup.
"use strict";

const readData = (id) => JSON.parse(document.getElementById(id).textContent);
const report = readData("report-data");

/** `name` is a tag with classes, as in "span.faint". Children that are false or null are skipped. */
function make(name, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of children.flat(2)) if (child || child === 0) element.append(child);
  return element;
}

const withFields = (element, fields) => Object.assign(element, fields);
const link = (name, route, ...children) =>
  withFields(make(name, ...children), { href: `#${route}` });
const button = (text, onclick) => withFields(make("button", text), { type: "button", onclick });
const section = (title, ...children) => make("section", make("h3", title), ...children);

const formatNumber = (number) => number.toLocaleString("en-US");
const counted = (count, noun) => `${formatNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (part, whole) => `${Math.floor((100 * part) / whole)}%`;

/** Messages have code between backticks. */
const prose = (text) =>
  text.split(/`([^`]*)`/).map((part, i) => (i % 2 ? make("code.quoted", part) : part));

/** A file outside the project goes by the end of its path. */
const fileName = (file) => file.name.replace(/^\/.{12,}(?=\/[^/]+\/[^/]+$)/, "…");
const placeName = (place) => `${fileName(report.files[place.file])}:${place.line}`;

// Links name what they lead to, and not its position, so that they hold in the next report.

/** With a finding's id, the source shows that finding's path. */
const sourceRoute = (file, line = "", finding = "") =>
  `source/${encodeURIComponent(report.files[file].name)}/${line}/${finding}`;

function placeLink(place, finding = "") {
  if (!place) return null;
  if (!report.files[place.file].lines.length) return make("span.place", placeName(place));
  return link("a.place", sourceRoute(place.file, place.line, finding), placeName(place));
}

const findingCalled = (id) => report.findings.find((finding) => finding.id === id);

const staleLink = (thing) =>
  make("p.notice", `The link names ${thing} that this report does not have.`);

function ordinal(number) {
  const suffixes = { one: "st", two: "nd", few: "rd", other: "th" };
  ordinal.rules ??= new Intl.PluralRules("en-US", { type: "ordinal" });
  return formatNumber(number) + suffixes[ordinal.rules.select(number)];
}

/** `content` is called when it is first opened. */
function folded(summary, content, isOpen = false) {
  const details = make("details", summary);
  const fill = () => details.children.length === 1 && details.append(content());
  details.ontoggle = fill;
  details.open = isOpen;
  if (isOpen) fill();
  return details;
}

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

const replayOf = (test) =>
  copyable(report.replay.command.replace("tests/TEST.json", () => `tests/${test}.json`));

/** The first line of `text` is the input in short. Any others are all of it. */
function inputOf(text, test) {
  const [preview, ...lines] = text.split("\n");
  const details = folded(make("summary", make("code.preview", preview)), () =>
    make("div.whole", lines.length > 0 && make("pre", lines.join("\n")), replayOf(test)),
  );
  details.classList.add("test");
  return details;
}

function bar(share) {
  const filled = make("span");
  filled.style.width = `${100 * share}%`;
  return make("span.bar", filled);
}

const legend = (...items) =>
  make(
    "p.legend",
    items.map(([name, text]) => make("span", make(`span.swatch.${name}`), text)),
  );

const table = (rows) =>
  make(
    "table",
    rows.map((cells) =>
      make(
        "tr",
        cells.map((cell) => make("td", cell)),
      ),
    ),
  );

/** A long list is shown a part at a time. `next` gives the next item, or nothing at the end. */
function paged(container, next) {
  const more = button("Show more", () => {
    more.remove();
    fill();
  });
  let item = next();
  function fill() {
    for (let shown = 0; item && shown < 200; ++shown, item = next()) container.append(item);
    if (item) container.append(more);
  }
  fill();
  return container;
}

function pagedList(items, render) {
  let index = 0;
  return paged(make("div.list"), () => index < items.length && make("div", render(items[index++])));
}
