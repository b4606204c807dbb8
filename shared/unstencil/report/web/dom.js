// Building blocks. Text from pages only ever becomes a text node or an attribute's value, never markup.

/** `h("a.button", {href}, "Open")`. Functions among the attributes are listeners, and `vars` are CSS variables. */
export function h(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  if (classes.length) element.className = classes.join(" ");
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (name === "vars") Object.entries(value).forEach(([key, one]) => element.style.setProperty(`--${key}`, one));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

/** Replace an element's children. Lists are flattened, and what is false or null is left out. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const number = (value) => value.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const sum = (values) => values.reduce((total, value) => total + value, 0);

/** Only none is 0%, and only all is 100%. */
export function percent(part) {
  return `${part <= 0 || part >= 1 ? 100 * part : Math.min(99, Math.max(1, Math.round(100 * part)))}%`;
}

export const tag = (text, tone = "plain") => h(`span.tag.${tone}`, text);
export const note = (...text) => h("p.note", text);
export const meter = (share) => h("span.meter", { "aria-hidden": "true", vars: { share } });
export const share = (value) => h("span.share", meter(value), percent(value));
export const button = (text, click, attributes = {}) => h("button", { type: "button", click, ...attributes }, text);

export function heading(title, lead, actions) {
  return h("header.heading", h("div", h("h1", { tabindex: -1 }, title), lead && h("p.lead", lead)), actions);
}

export function card(title, aside, ...body) {
  return h("section.card", h("header", h("h2", title), aside), body);
}

export function empty(title, text, action) {
  return h("div.empty", h("h2", title), h("p", text), action);
}

export function banner(tone, ...content) {
  return h(`div.banner.${tone}`, content);
}

/** A wide table scrolls, so the keyboard must be able to reach it. A header is a text, or a cell. */
export function grid(label, headers, rows, kind = "plain") {
  const head = h(
    "thead",
    h(
      "tr",
      headers.map((one) => (one instanceof Node ? one : h("th", one))),
    ),
  );
  const body = rows instanceof Node ? rows : h("tbody", rows);
  return h("div.scroll", { tabindex: 0, role: "region", "aria-label": label }, h(`table.${kind}`, head, body));
}

/** A button that opens a list of links and buttons. */
export function menu(label, items, kind = "button") {
  const summary = h(`summary.${kind}`, label);
  const shut = () => (details.open = false);
  const leave = () => {
    shut();
    summary.focus();
  };
  const keydown = (event) => {
    if (event.key === "Escape" && details.open) leave();
    else if (details.open) stepFocus(event, [summary, ...details.querySelectorAll("a, button")]);
  };
  const focusout = (event) => event.relatedTarget && !details.contains(event.relatedTarget) && shut();
  const chosen = (event) => event.target.closest("a, button") && leave();
  const details = h("details.menu", { keydown, focusout }, summary, h("div", { click: chosen }, items));
  return details;
}

addEventListener("pointerdown", (event) => {
  for (const open of document.querySelectorAll("details.menu[open]")) open.open = open.contains(event.target);
});

/** Lets the up and down arrows move among some controls. Gives the one that they moved to. */
export function stepFocus(event, controls) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const next = step && controls[controls.indexOf(event.target) + step];
  if (step) event.preventDefault();
  next?.focus();
  return next;
}
