// Everything from the gateway is set as text, never as markup.

const REFRESH_MS = 5000;
const RECENT_JOBS = 15;
const OUTCOMES = ["extracted", "waiting", "failed"];
const byId = (id) => document.getElementById(id);
const key = () => sessionStorage.getItem("key");

class Locked extends Error {}

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

async function get(path) {
  // A header holds bytes, so a key goes as its UTF-8.
  const headers = key() ? { Authorization: `Bearer ${String.fromCharCode(...new TextEncoder().encode(key()))}` } : {};
  const response = await fetch(path, { headers });
  if (response.status === 401) throw new Locked();
  const body = await response.json();
  if (!response.ok) throw new Error(body.error.message);
  return body;
}

function count(value, kind = "") {
  return element("td", `number ${value ? kind : "zero"}`, (value ?? 0).toLocaleString());
}

function bar(pages) {
  const parts = [...OUTCOMES, "cancelled"].map((status) => {
    const part = element("span", status);
    part.style.width = `${(100 * pages[status]) / (pages.received || 1)}%`;
    return part;
  });
  return Object.assign(element("div", "bar", ...parts), { title: `${pages.pending.toLocaleString()} pending` });
}

function collectionRow({ name, templates, pages }) {
  const counts = ["pending", ...OUTCOMES].map((status) => count(pages[status], status));
  return element("tr", "", element("td", "name", name), count(templates), ...counts);
}

function jobRow({ id, collection, state, created_at, pages, reason }) {
  const submitted = new Date(created_at).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return element(
    "tr",
    "",
    element("td", "id", id),
    element("td", "", collection),
    element("td", "", Object.assign(element("span", `tag ${state}`, state), { title: reason ?? "" })),
    element("td", "note", submitted),
    element("td", "", bar(pages)),
    count(pages.received),
    ...OUTCOMES.map((status) => count(pages[status], status)),
  );
}

function fill(id, rows) {
  byId(id).tBodies[0].replaceChildren(...rows);
  byId(`no-${id}`).hidden = rows.length > 0;
}

function example() {
  const curl = key() ? 'curl -H "Authorization: Bearer $UNSTENCIL_API_KEY"' : "curl";
  const collection = new URL("v1/collections/default", location.href);
  return `${curl} --data-binary @crawl.warc.gz ${collection}/jobs\n${curl} "${collection}/pages?wait=30"`;
}

function show(collections, jobs) {
  fill("collections", collections.items.map(collectionRow));
  fill("jobs", jobs.items.map(jobRow));
  byId("more-collections").hidden = !collections.cursor;
  byId("example").textContent ||= example();
  byId("data").hidden = false;
  byId("unlock").hidden = true;
  byId("forget").hidden = !key();
}

function lock() {
  byId("refused").hidden = !key();
  sessionStorage.removeItem("key");
  byId("data").hidden = byId("forget").hidden = true;
  byId("unlock").hidden = false;
  byId("key").focus();
}

async function showReadiness() {
  const ready = await fetch("readyz").then((response) => response.ok, () => false);
  const look = ready ? { className: "tag done", textContent: "ready" } : { className: "tag failed", textContent: "not ready" };
  Object.assign(byId("readiness"), look, { hidden: false });
}

async function refresh() {
  showReadiness();
  byId("problem").hidden = true;
  try {
    show(await get("v1/collections"), await get(`v1/jobs?limit=${RECENT_JOBS}`));
  } catch (error) {
    if (error instanceof Locked) return lock();
    const textContent = error.name === "Error" ? error.message : "The gateway does not answer.";
    Object.assign(byId("problem"), { textContent, hidden: false });
  }
}

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  sessionStorage.setItem("key", byId("key").value.trim());
  byId("key").value = "";
  refresh();
});
byId("forget").addEventListener("click", () => {
  sessionStorage.removeItem("key");
  location.reload();
});
setInterval(() => document.hidden || !byId("unlock").hidden || refresh(), REFRESH_MS);
refresh();
