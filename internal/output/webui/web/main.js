import { parseAddress, buildLink } from "./address.js";
import { CoverageView } from "./coverage_view.js";
import { updateChildren, createElement, pollUntilDone } from "./dom.js";
import { ExchangesView } from "./exchanges_view.js";
import { FindingsView } from "./findings_view.js";
import { formatTimestamp, formatCount } from "./format.js";
import { liveSource, APIError } from "./api_client.js";
import { promptForToken } from "./login.js";
import { ScenariosView } from "./scenarios_view.js";
import { createSnapshotSource } from "./snapshot.js";
import { createThemeButton } from "./theme.js";

const snapshot = JSON.parse(document.getElementById("snapshot")?.textContent ?? "null");
const source = snapshot ? createSnapshotSource(snapshot) : liveSource;
/** @type {Catalog} */
let catalog;

/** @type {Map<string, { label: string, createView: () => View }>} */
const views = new Map([
  ["exchanges", { label: "Exchanges", createView: () => /** @type {View} */ (new ExchangesView(source, catalog)) }],
  ["findings", { label: "Findings", createView: () => new FindingsView(source, catalog) }],
  ["coverage", { label: "Coverage", createView: () => new CoverageView(catalog) }],
]);
if (snapshot?.status.report.scenarios) {
  views.delete("coverage");
  views.set("scenarios", { label: "Scenarios", createView: () => new ScenariosView() });
}

const tabs = createElement("nav.tabs", { "aria-label": "Views" });
const summary = createElement("div.run");
const connection = createElement("span.connection", { role: "status" });
const notes = createElement("ul.notes");
const main = createElement("main");
document.body.append(
  createElement("header.top", {}, createElement("h1", {}, "uhp-probe"), tabs, summary, connection, createThemeButton()), notes, main);

/** @type {Status | undefined} */
let status;
/** @type {{ name: string, view: View } | undefined} */
let current;

/**
 * Returns the label and the CSS class of the verdict. A pass is provisional while a request has no response.
 * @param {Status} status
 */
function describeVerdict({ verdict, waiting, report }) {
  if (report.failed) return [verdict, "violation"];
  if (verdict !== "Passed") return [verdict, "warning"];
  return waiting > 0 ? ["Passed so far", "known"] : [verdict, "pass"];
}

function renderApp() {
  if (!status) return;
  const { report } = status;
  const address = parseAddress();
  if (!views.has(address.view) && report.scenarios) address.view = "scenarios";
  // The default view is findings for a finished run that has any, and otherwise exchanges.
  if (!views.has(address.view)) address.view = !status.live && report.findings.length > 0 ? "findings" : "exchanges";
  if (current?.name !== address.view) {
    current?.view.close();
    current = { name: address.view, view: /** @type {View} */ (views.get(address.view)?.createView()) };
    main.replaceChildren(current.view.element);
  }
  current.view.update(address, status);

  const [verdict, className] = describeVerdict(status);
  document.title = `${verdict} · uhp-probe`;
  const findings = report.findings.length > 0 && createElement("span.count", {}, formatCount(report.findings.length));
  updateChildren(tabs, ...[...views].map(([view, { label }]) =>
    createElement("a", { href: buildLink({ view, filters: address.filters }), "data-key": view, "aria-current": view === address.view && "page" },
      label, view === "findings" && findings)));
  const waiting = status.waiting > 0 && `${formatCount(status.waiting)} waiting for headers`;
  updateChildren(summary,
    createElement("span.totals", {}, createElement("span", {}, status.totals),
      createElement("span.muted", {}, [report.target, status.traffic, waiting].filter(Boolean).join(" · "))),
    createElement(`span.badge.${className}`, {}, verdict));
  updateChildren(notes, ...status.notes.map((note) => createElement("li", {}, note)));
}

async function refreshStatus() {
  try {
    catalog ??= await source.getCatalog();
    status = await source.getStatus();
  } catch (error) {
    if (!(error instanceof APIError && error.status === 401)) throw error;
    current?.view.close();
    [status, current] = [undefined, undefined];
    updateChildren(connection);
    await promptForToken(main);
    return 0;
  }
  updateChildren(connection, status.live
    ? createElement("span.open", {}, "live")
    : createElement("span.muted", {}, source.isRemote ? "not live" : formatTimestamp(status.report.generated_at)));
  renderApp();
  return source.isRemote ? 1000 : undefined;
}

addEventListener("hashchange", renderApp);
pollUntilDone(new AbortController().signal, refreshStatus,
  () => updateChildren(connection, createElement("span.badge.warning", {}, "Disconnected, retrying")));
