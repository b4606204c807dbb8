// A page with its values highlighted, beside the list of those values. Choosing one in either shows it in both.
import { banner, button, empty, h, note, number, stepFocus } from "./dom.js";
import { hueOf, inertFrame } from "./frame.js";
import { href } from "./shell.js";
import { leftOut } from "./template.js";

export async function pageTab(app, template, id = template.sample) {
  if (!id)
    return empty(
      "No page to show",
      "This template's pages are pending or have failed, or each has been fetched again since.",
    );
  let sample;
  try {
    sample = await app.source.page(template, id);
  } catch (error) {
    return empty("This page cannot be shown", error.message);
  }
  if (!sample) return leftOut("A page of this template is");
  const [frame, ready] = inertFrame(sample.tokens, `The page ${sample.page}, with its values highlighted`);
  const items = sample.values.map(valueItem);
  ready.then((page) => linkValues(page, sample.values, items));
  const hint = sample.misfit
    ? "This page does not fit the wrapper, so it has no values."
    : "Nothing is extracted from this page.";
  return [
    sample.misfit && banner("waiting", h("span", h("b", "It does not fit: "), sample.misfit)),
    h(
      "div.reading",
      h(
        "section.card.paper",
        addressBar(app, template, sample),
        frame,
        sample.is_cut && h("footer", note("The page is long, and only its start is shown.")),
      ),
      h(
        "div.panel",
        app.pageTools?.(app, template, sample, ready),
        h("section.card.values", { "aria-label": "Values" }, items.length ? grouped(sample.values, items) : note(hint)),
      ),
    ),
  ];
}

function addressBar(app, { id, choices }, sample) {
  const place = choices.findIndex(([one]) => one === sample.id);
  const step = (text, label, by) => {
    const go = () => (location.hash = href(app, "templates", id, "page", choices.at((place + by) % choices.length)[0]));
    return button(text, go, { class: "small", "aria-label": label, title: label, "data-keep": label });
  };
  const steps = choices.length > 1 && h("div.actions", step("‹", "Previous page", -1), step("›", "Next page", 1));
  return h(
    "header",
    h("code.address", { title: sample.page }, sample.page),
    steps || h("small", "without its scripts, styles and images"),
  );
}

function valueItem(value, place) {
  const count = value.list !== null && h("small", `× ${number(value.count)}`);
  const parts = [
    h("span.field", h("b", value.name), count, h("small.where")),
    h("span.text", { dir: "auto" }, value.value),
    h("code", value.rule),
  ];
  return h(
    "button.value",
    { type: "button", "aria-pressed": "false", tabindex: place ? -1 : 0, vars: { hue: hueOf(place) } },
    parts,
  );
}

function grouped(values, items) {
  const starts = (place) => !place || values[place].list !== values[place - 1].list;
  return items.map((item, place) => [
    starts(place) && h("h2", values[place].list === null ? "Fields" : `List · ${values[place].list}`),
    item,
  ]);
}

function linkValues(page, values, items) {
  const marks = values.map(() => []);
  for (const mark of page.querySelectorAll("[data-values]"))
    mark.dataset.values.split(" ").forEach((place) => marks[place].push(mark));
  const flag = (name, elements) => {
    page.querySelectorAll(`.${name}`).forEach((mark) => mark.classList.remove(name));
    elements.forEach((mark) => mark.classList.add(name));
  };
  const point = (place) => {
    flag("near", marks[place] ?? []);
    items.forEach((item, other) => item.classList.toggle("near", other === place));
  };
  const choose = (place, mark) => {
    flag("chosen", marks[place]);
    flag("here", mark ? [mark] : []);
    items.forEach((item, other) =>
      Object.assign(item, { ariaPressed: other === place, tabIndex: other === place ? 0 : -1 }),
    );
  };
  // Choosing a value again goes on to its next place.
  const visit = (place) => {
    const mark = marks[place][(marks[place].indexOf(page.querySelector(".here")) + 1) % marks[place].length];
    choose(place, mark);
    if (mark) reveal(page.scrollingElement, mark.getBoundingClientRect());
  };

  items.forEach((item, place) => {
    item.addEventListener("click", () => visit(place));
    item.addEventListener("keydown", (event) => stepFocus(event, items)?.click());
    item.addEventListener("pointerenter", () => point(place));
    item.addEventListener("pointerleave", () => point(-1));
    describe(item, values[place], marks[place]);
  });
  const markAt = (event) => event.target.closest?.("[data-values]");
  page.addEventListener("pointerover", (event) => point(parseInt(markAt(event)?.dataset.values)));
  page.addEventListener("click", (event) => {
    const place = parseInt(markAt(event)?.dataset.values);
    if (!items[place]) return;
    choose(place, markAt(event));
    const [list, box] = [items[place].parentElement, items[place].getBoundingClientRect()];
    reveal(list, box, { top: list.getBoundingClientRect().top });
  });
  // Most pages begin with a long menu.
  const first = marks.map(([mark]) => mark).find((mark) => mark?.localName === "mark" && !mark.closest(".title"));
  if (first) reveal(page.scrollingElement, first.getBoundingClientRect(), { within: 0.5 });
}

/** Name a value where it first stands in the page, or say why it stands nowhere. */
function describe(item, value, marks) {
  const where = !marks.length
    ? value.in_script
      ? "in a script"
      : "not on view"
    : marks[0].localName === "mark"
      ? ""
      : "attribute";
  item.querySelector(".where").textContent = where;
  const end = value.list === null ? marks.at(-1) : marks[0];
  if (end) end.dataset.label = [end.dataset.label, value.name].filter(Boolean).join(" · ");
}

/** Scroll one box, and not the window around it, as `scrollIntoView` would. */
function reveal(scroller, box, { top = 0, within = 0.9 } = {}) {
  const [from, height] = [box.top - top, scroller.clientHeight];
  if (from < 30 || from + Math.min(box.height, height / 2) > within * height) scroller.scrollTop += from - height / 5;
  if (box.left < 0 || (!top && box.left > scroller.clientWidth - 60)) scroller.scrollLeft += box.left - 60;
}
