// The download menu: records in each format, and a template's wrapper.
import { download } from "./api.js";
import { acting, tell } from "./dialogs.js";
import { button, h } from "./views/dom.js";

const FORMATS = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines", parquet: "Parquet", sqlite: "SQLite" };
const ZIPPED = ["csv", "parquet"]; // When there are several tables.

export function downloads(collection, template) {
  const route = (last) => collection.route(...(template ? ["templates", template.id] : []), last);
  const records = Object.entries(FORMATS).map(([format, name]) =>
    downloadItem(name, `${route("records")}?format=${format}`, `records.${format}`, ZIPPED.includes(format)),
  );
  const wrapper = template?.version && [
    h("h2", "Its wrapper"),
    downloadItem("For unstencil apply", route("wrapper"), `${template.id}.json`),
    downloadItem("XPath rules", `${route("rules")}?format=xpath`, `${template.id}-xpath.json`),
    downloadItem("A parsel module", `${route("rules")}?format=parsel`, `${template.id.replace("-", "_")}.py`),
  ];
  return [h("h2", template ? "Its records" : "All records"), records, wrapper];
}

/** The file gets `name` unless the gateway gives it one. */
function downloadItem(text, address, name, mayBeZipped = false) {
  const save = async () => {
    tell("Preparing the file…", "pending");
    tell(`Downloaded ${await download(address, name)}.`);
  };
  return button([text, h("small", name.slice(name.lastIndexOf(".")), mayBeZipped && " or .zip")], acting(save));
}
