// Teaching a field by selecting its value in the page, or by typing it.
import { send } from "./api.js";
import { acting, form, labelled } from "./dialogs.js";
import { button, fill, h, note } from "./views/dom.js";

const PREVIEWED = 4;
const MISFIT =
  "A rule that is taught on this page replaces the field's rule on the pages that do fit. " +
  "After a redesign, accept the repair first.";

export function teacher(app, template, sample, ready) {
  if (!template.version) return null;
  const value = h("textarea", { rows: 2, required: true, dir: "auto" });
  const name = h("input", { required: true, list: "field-names", autocomplete: "off", spellcheck: "false" });
  const several = h("input", { type: "checkbox" });
  const [link, outcome, submit] = [h("div"), h("div.outcome", { role: "status" }), h("button.primary", "Try it")];
  let isTried = false;

  const reset = () => ((isTried = false), fill(outcome), fill(submit, "Try it"));
  const lines = () =>
    value.value
      .split("\n")
      .map((line) => line.trim())
      .filter(Boolean);

  function offer(text, address) {
    panel.open = true;
    value.value = several.checked ? [...new Set([...lines(), text])].join("\n") : text;
    fill(
      link,
      address &&
        button(
          "Take the link's address instead",
          () => ((value.value = lines().slice(0, -1).join("\n")), offer(address)),
          { class: "small" },
        ),
    );
    reset();
  }

  // The first press changes nothing, and shows what the rule would read on other pages.
  async function teach() {
    const fields = { [name.value.trim()]: several.checked ? lines() : lines().join(" ") };
    const taught = await send("POST", app.source.route("templates", template.id, "teach"), {
      page: sample.id,
      fields,
      dry_run: !isTried,
    });
    if (isTried) return app.source.changed(`Taught ${taught.fields[0].name}, in version ${taught.wrapper_version}.`);
    isTried = true;
    fill(outcome, lesson(taught.fields[0]));
    fill(submit, "Save the field").scrollIntoView({ block: "nearest" });
  }

  const body = form(
    "stack",
    acting(teach, (error) => (reset(), fill(outcome, h("p.problem", error.message)))),
    sample.misfit && h("p.problem", MISFIT),
    labelled("Value, as it stands in the page", value),
    link,
    h("label.inline", several, "Several values, one on each line"),
    labelled("Name", name, "A new name, one to correct, or LIST.COLUMN."),
    h(
      "datalist",
      { id: "field-names" },
      fieldNames(template).map((one) => h("option", { value: one })),
    ),
    outcome,
    h("div.actions", submit),
  );
  body.addEventListener("input", reset);
  const panel = h(
    "details.card.teacher",
    h("summary", h("b", "Teach a field"), h("small", "Select its value in the page")),
    body,
  );
  ready.then((page) => onSelection(page, offer));
  return panel;
}

function fieldNames({ tables }) {
  return tables.flatMap((table) =>
    table.fields.map((field) => (table.name === null ? field.name : `${table.name}.${field.name}`)),
  );
}

/** Text is offered once its selection is finished, and a picture's address when it is clicked. */
function onSelection(page, offer) {
  const selected = () => {
    const selection = page.getSelection();
    const text = selection.toString().replace(/\s+/g, " ").trim();
    if (text) offer(text, selection.anchorNode.parentElement?.closest("a[data-address]")?.dataset.address);
  };
  page.addEventListener("pointerup", selected);
  page.addEventListener("keyup", (event) => event.key === "Shift" && selected());
  page.addEventListener(
    "click",
    ({ target }) => target.matches(".image[data-address]:not([data-values])") && offer(target.dataset.address),
  );
}

function lesson({ rule, found_as: known, elsewhere }) {
  const found = elsewhere.filter((one) => one.value !== null);
  const reading = ({ page, value }) => h("li", { title: page, dir: "auto" }, [value].flat().join(" | "));
  return [
    h("code", rule),
    known && note("The wrapper already reads this, as ", h("code", known), "."),
    note(
      elsewhere.length
        ? `Elsewhere it finds a value in ${found.length} of ${elsewhere.length}${found.length ? ":" : "."}`
        : "There is no other page to try it on.",
    ),
    h("ul", found.slice(0, PREVIEWED).map(reading)),
  ];
}
