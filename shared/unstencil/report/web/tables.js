// A template's first rows: its table of pages, and then each list.
import { card, counted, empty, grid, h, note, number, tag } from "./dom.js";
import { href } from "./shell.js";

export function tablesTab(app, template) {
  const tables = template.tables.filter((table) => table.rows.length && table.columns.length && !table.hidden);
  if (!tables.length)
    return empty("No rows yet", "Fields are learnt from what differs between pages, which takes three of them.");
  return tables.map((table) => card(tableTitle(table), note(extent(template, table)), preview(app, template, table)));
}

export const tableTitle = ({ name }) => (name === null ? "One row for each page" : [tag("list", "accent"), " ", name]);

function extent(template, { rows, row_count: count, columns, column_count: width }) {
  const isAll = template.measured >= template.pages;
  const height =
    isAll && rows.length === count
      ? counted(count, "row")
      : `The first ${number(rows.length)} ${isAll ? `of ${number(count)} ` : ""}rows`;
  return `${height} · ${width > columns.length ? `${columns.length} of ` : ""}${counted(width, "column")}`;
}

/** Values are never links, so that no click calls a crawled site. */
function preview(app, template, table) {
  const cell = (text) => h("td", { dir: "auto", title: text.length > 36 && text }, text);
  const page = (id, name) =>
    app.isLive ? h("a", { href: href(app, "templates", template.id, "page", id) }, name) : name;
  const row = ([id, name, ...cells]) => h("tr", cells.map(cell), h("td.quiet", { title: name }, page(id, name)));
  return grid(`Rows of ${table.name ?? "the pages"}`, [...table.columns, "page"], table.rows.map(row), "rows");
}
