// The pages that gave no record, by cause, and the inputs that were no pages.
import { card, counted, empty, grid, h, heading, note, number, sum, tag } from "./dom.js";
import { href } from "./shell.js";

export async function problemsView(app) {
  const { causes, skipped } = await app.source.problems();
  return [
    heading(
      "Not extracted",
      "Every page is accounted for. One that waits is finished when its template has more pages, or is repaired.",
    ),
    causes.map((cause) => causeCard(app, cause)),
    !causes.length && empty("Nothing was left out", "No page is waiting, and none has failed."),
    skipped.length > 0 && skippedCard(app, skipped),
  ];
}

function causeCard(app, { status, code, pages, cases }) {
  const link = (one) =>
    one.template
      ? h(
          "a",
          {
            href: href(app, "templates", one.template, ...(app.isLive && status === "waiting" ? ["page", one.id] : [])),
          },
          one.page,
        )
      : one.page;
  const rows = cases.map((one) => h("tr", h("td", link(one)), h("td", one.reason)));
  const rest =
    pages > cases.length &&
    h("footer", note(`And ${number(pages - cases.length)} more. Each has a page line with its reason.`));
  return card(
    [tag(status, status), " ", counted(pages, "page")],
    h("code", code),
    grid(`Pages with ${code}`, ["Page", "Reason"], rows, "reasons"),
    rest,
  );
}

function skippedCard(app, skipped) {
  const title = [
    tag("skipped"),
    " ",
    counted(sum(skipped.map(([, count]) => count)), "input that is no page", "inputs that are no pages"),
  ];
  const rows = skipped.map(([kind, count]) => h("tr", h("td", kind), h("td", number(count))));
  return card(
    title,
    note(app.isLive ? "In the latest 100 jobs" : "In this run"),
    grid("Skipped inputs", ["What it is", "Inputs"], rows, "reasons"),
  );
}
