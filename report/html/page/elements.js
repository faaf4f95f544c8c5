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

const placeName = (place) => `${report.files[place.file].name}:${place.line}`;

/** With `finding`, the source shows that finding's path. */
function placeLink(place, finding = "") {
  if (!place) return null;
  if (!report.files[place.file].lines.length) return make("span.place", placeName(place));
  return link("a.place", `source/${place.file}/${place.line}/${finding}`, placeName(place));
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
