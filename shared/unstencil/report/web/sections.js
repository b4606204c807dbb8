// The views that the report and the gateway both have.
import { fieldsTab } from "./fields.js";
import { overviewView } from "./overview.js";
import { pageTab } from "./page.js";
import { problemsView } from "./problems.js";
import { similarityView } from "./similarity.js";
import { tablesTab } from "./tables.js";
import { templateView } from "./template.js";

export const SECTIONS = [
  {
    key: "templates",
    title: "Overview",
    view: (app, ...steps) => (steps.length ? templateView : overviewView)(app, ...steps),
  },
  { key: "similarity", title: "Similarity", view: similarityView },
  { key: "problems", title: "Not extracted", view: problemsView, badge: ({ pages }) => pages.waiting + pages.failed },
];

export const TABS = [
  { key: "page", title: "Page", view: pageTab },
  { key: "tables", title: "Tables", view: tablesTab },
  { key: "fields", title: "Fields", view: fieldsTab },
];
