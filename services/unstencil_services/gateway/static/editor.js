// The fields, to be renamed, hidden and reordered. Changes are gathered, and saved as one version of the wrapper.
import { send } from "./api.js";
import { acting, form, tell } from "./dialogs.js";
import { button, card, counted, fill, grid, h, note } from "./views/dom.js";
import { FIELD_HEADERS, fieldCells, fieldTags, fieldsBasis, fieldsTab } from "./views/fields.js";
import { render } from "./views/shell.js";
import { tableTitle } from "./views/tables.js";

/** Editors with changes that are not saved. They are kept, since naming a field often takes a look at another tab. */
const drafts = new Map();
addEventListener("beforeunload", (event) => drafts.size && event.preventDefault());

export async function editorTab(app, { id, version }) {
  const key = app.source.route("templates", id);
  if (drafts.get(key)?.version === version) return drafts.get(key).editor;
  if (drafts.delete(key)) tell("The wrapper has a new version, so your unsaved changes were dropped.", "waiting");
  const template = await app.source.allFields(id);
  const tables = template.tables.filter((table) => table.fields.length).map(editable);
  if (!tables.length) return fieldsTab(app, template);
  const summary = h("span", { role: "status" });
  const actions = h(
    "div.actions",
    { hidden: true },
    button("Discard", () => (drafts.delete(key), render())),
    h("button.primary", "Save"),
  );
  const hint = () => fill(summary, note("Type over a name, clear a box to hide a field, or move it with the arrows."));

  function review() {
    const { rename, hide, show, pick } = edits(tables);
    const counts = Object.entries({ renamed: Object.keys(rename), hidden: hide, shown: show }).filter(
      ([, names]) => names.length,
    );
    const said = [
      ...counts.map(([verb, names]) => `${names.length} ${verb}`),
      ...(pick.length ? ["a new order"] : []),
    ].join(", ");
    actions.hidden = !said;
    if (said) drafts.set(key, { version, editor });
    else drafts.delete(key);
    if (said)
      fill(
        summary,
        h("b", `Not saved: ${said}. `),
        pick.length > 0 && "With an order of your own, fields that are learnt later start hidden.",
      );
    else hint();
  }

  const save = async () => {
    if (actions.hidden) return;
    const saved = await send("PATCH", app.source.route("templates", id, "fields"), edits(tables));
    drafts.delete(key);
    await app.source.changed(`Saved as version ${saved.wrapper_version}.`);
  };
  hint();
  const editor = form(
    "stack",
    acting(save),
    h("div.changes", summary, actions),
    tables.map((table) => tableCard(template, table, review)),
  );
  editor.addEventListener("input", review);
  return editor;
}

/** A field, column or list, with the controls that hold what the user wants of it. */
function part(original, list = null) {
  const { name, hidden } = original;
  const label = list === null ? name : `${list}.${name}`;
  const input = h("input.naming", {
    value: name,
    required: true,
    maxlength: 100,
    spellcheck: "false",
    "aria-label": `Name of ${label}`,
  });
  const box = h("input", { type: "checkbox", checked: !hidden, "aria-label": `Show ${label}`, title: "Shown" });
  return { original, label, input, box, name: () => input.value.trim() };
}

function editable(table) {
  const fields = table.fields.map((field) => part(field, table.name));
  return { table, list: table.name === null ? null : part(table), fields, learnt: [...fields] };
}

function tableCard(template, { table, list, fields }, onMove) {
  const move = (field, by) => (event) => {
    const [from, others] = [fields.indexOf(field), fields.filter((one) => !rows.get(one).hidden)];
    const neighbour = others[others.indexOf(field) + by];
    if (!neighbour) return;
    [fields[fields.indexOf(neighbour)], fields[from]] = [field, neighbour];
    fill(
      body,
      fields.map((one) => rows.get(one)),
    );
    event.target.focus();
    onMove();
  };
  const arrow = (field, text, word, by) =>
    button(text, move(field, by), { class: "small", "aria-label": `Move ${field.label} ${word}` });
  const row = (one) =>
    h(
      "tr",
      { hidden: one.original.hidden || one.original.is_spare },
      h("td", h("div.actions", one.box, arrow(one, "↑", "up", -1), arrow(one, "↓", "down", 1))),
      h("th", { scope: "row" }, one.input, fieldTags(one.original)),
      fieldCells(one.original),
    );
  const rows = new Map(fields.map((one) => [one, row(one)]));
  const body = h("tbody", [...rows.values()]);
  const scroller = grid(`Fields of ${table.name ?? "the pages"}`, ["Shown", ...FIELD_HEADERS], body, "fields.editable");
  const title = list ? h("span.actions", list.box, tableTitle({ name: list.input })) : tableTitle(table);
  scroller.hidden = table.hidden;
  list?.box.addEventListener("input", () => (scroller.hidden = !list.box.checked));
  return card(
    title,
    fieldsBasis(template, table),
    scroller,
    !table.hidden && unfolder([...rows.values()].filter((one) => one.hidden)),
  );
}

function unfolder(rows) {
  const unfold = () => {
    rows.forEach((row) => (row.hidden = false));
    rows[0].querySelector("input").focus();
    footer.remove();
  };
  const footer = h(
    "footer",
    button(`List ${counted(rows.length, "more field")}`, unfold, { class: "small" }),
    note("Judged to be noise, hidden by you, or on no page yet."),
  );
  return rows.length > 0 && footer;
}

/** As the route takes them: renaming goes by the old names, and the rest by the new. */
function edits(tables) {
  const wanted = { rename: Object.create(null), hide: [], show: [], pick: [] };
  const shown = (parts) => parts.filter((one) => one.box.checked);
  const lists = tables.map((one) => one.list).filter(Boolean);
  const gather = (one, oldPrefix = "", prefix = "") => {
    if (one.name() !== one.original.name) wanted.rename[oldPrefix + one.original.name] = oldPrefix + one.name();
    if (one.box.checked === Boolean(one.original.hidden))
      wanted[one.box.checked ? "show" : "hide"].push(prefix + one.name());
  };
  lists.forEach((list) => gather(list));
  for (const { list, fields, learnt } of tables.filter(({ list }) => !list || list.box.checked)) {
    const prefixes = list ? [`${list.original.name}.`, `${list.name()}.`] : ["", ""];
    fields.forEach((field) => gather(field, ...prefixes));
    // Fields and lists are picked together, so a pick of fields must name the lists that stay.
    const order = [...shown(fields), ...(list ? [] : shown(lists))].map((one) => prefixes[1] + one.name());
    if (shown(learnt).some((one, place) => one !== shown(fields)[place])) wanted.pick.push(...order);
  }
  return wanted;
}
