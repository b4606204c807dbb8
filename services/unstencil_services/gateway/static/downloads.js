// The download menu: records in each format, and a template's wrapper.
import { download } from "./api.js";
import { acting, tell } from "./dialogs.js";
import { button, h } from "./views/dom.js";

const FORMATS = { csv: "CSV", xlsx: "Excel", jsonl: "JSON Lines", parquet: "Parquet", sqlite: "SQLite" };

export function downloads(collection, template) {
  const route = (last) => collection.route(...(template ? ["templates", template.id] : []), last);
  const records = Object.entries(FORMATS).map(([format, name]) =>
    downloadItem(name, format, `${route("records")}?format=${format}`),
  );
  const wrapper = template?.version && [
    h("h2", "Wrapper"),
    downloadItem("For unstencil apply", "json", route("wrapper"), template.id),
  ];
  return [h("h2", template ? "Its records" : "All records"), records, wrapper];
}

function downloadItem(text, suffix, address, stem = "records") {
  const save = async () => {
    tell("Preparing the file…", "pending");
    await download(address, `${stem}.${suffix}`);
    tell("Downloaded.");
  };
  return button([text, h("small", `.${suffix}`)], acting(save));
}
