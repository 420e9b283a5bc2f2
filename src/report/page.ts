import skeleton from "../../templates/report/page.html" with { type: "text" };
import style from "../../templates/report/style.css" with { type: "text" };
import { clip, type Content, render, tag } from "../html/markup.ts";
import { badge, dateAndTime, firstOf, type Warning } from "../html/parts.ts";
import type { ModeReport } from "../loop/mode.ts";
import type { Env } from "../platform/context.ts";
import { isPaperwork } from "../platform/paths.ts";
import { masker } from "../platform/secrets.ts";
import { count, describeSpend, duration, fill, linesOf, sha256 } from "../platform/text.ts";
import { verdictOf, warningsOf } from "./attention.ts";
import { callsIn, costSection, spendOf } from "./cost.ts";
import { diffSection, linesChanged } from "./diff_section.ts";
import type { Report } from "./gather.ts";
import { neighbourhoodSection } from "./neighbourhood.ts";
import { gatesSection, intentSection, landingSection, reviewSection } from "./proof.ts";
import { timeOf } from "./spans.ts";
import { timelineSection } from "./timeline.ts";

const MAX_WARNINGS = 60;

function warningRow({ tone, label, text, section }: Warning): Content {
  const mark = badge(tone, label);
  return tag`<div class="item"><div>${section ? tag`<a href="#${section}">${mark}</a>` : mark}</div><p>${
    clip(text, 600)
  }</p></div>\n`;
}

function verdictBlock(report: Report): Content {
  const { tone, headline, text, details, next } = verdictOf(report);
  const warnings = warningsOf(report);
  return tag`<section id="verdict" class="${tone}"><div class="call"><div><h2>${headline}</h2><p>${text}</p></div>${
    next && tag`<pre class="command">${String(next)}</pre>`
  }</div>${details.length > 0 && tag`<pre>${details.join("\n")}</pre>`}${
    warnings.length > 0 &&
    tag`<div class="warnings">${firstOf(warnings, MAX_WARNINGS, "warning", warningRow)}</div>`
  }</section>\n`;
}

function tiles({ gates, state: { reviews }, diff, spans }: Report): Content {
  const tile = (id: string, name: string, value: string, note: Content) =>
    tag`<a href="#${id}"><span>${name}</span><b>${value}</b><span>${note}</span></a>`;
  const inState = (wanted: string) => gates.filter(({ state }) => state === wanted).length;
  const files = diff.value?.files.filter((file) => !isPaperwork(file.path));
  const spend = spendOf(callsIn(spans));
  const [cost = "", unknown] = describeSpend(spend).replace(/^cost /, "").split(" + ");
  const waived = inState("waived") > 0 && `${inState("waived")} waived`;
  return tag`<nav>${[
    tile("gates", "Gates met", `${inState("met")} of ${gates.length}`, waived),
    tile(
      "review",
      "Review",
      count(reviews.rounds.length, "round"),
      count(reviews.findings.length, "finding"),
    ),
    tile("diff", "Change", files ? count(files.length, "file") : "none", files && linesChanged(files)),
    tile("timeline", "Working time", duration(timeOf(spans)), count(spend.calls, "engine call")),
    tile("cost", "Cost", cost, unknown && `+ ${unknown}`),
  ]}</nav>\n`;
}

const ofModes = (place: ModeReport["after"]) => (report: Report): Content =>
  report.modes.filter(({ after }) => after === place).map(({ section }) => section?.(report));

/** One page that needs nothing else, and can load or run nothing. */
export async function renderPage(report: Report, env: Env): Promise<string> {
  const { task, title, branch, target } = report.status;
  const body = [
    tag`<header><p class="dim"><b>oah</b> report on <code>${task}</code> · <code>${
      branch ?? "detached"
    }</code> → <code>${target}</code></p><h1>${clip(title ?? task, 200)}</h1></header>\n`,
    [
      verdictBlock,
      tiles,
      ofModes("tiles"),
      timelineSection,
      costSection,
      intentSection,
      ofModes("intent"),
      gatesSection,
      ofModes("gates"),
      reviewSection,
      landingSection,
      neighbourhoodSection,
      diffSection,
    ].map((part) => part(report)),
    tag`<footer>Written ${
      dateAndTime(report.at)
    }. It does not update; for a new one: <code>oah report ${task}</code></footer>`,
  ];
  const mask = masker(env);
  // A browser hashes the style with LF line ends, whatever the checkout that built oah had.
  const css = linesOf(style).join("\n");
  return fill(skeleton, {
    title: render(`${task}: ${verdictOf(report).headline}`, mask),
    style: css,
    style_digest: Uint8Array.fromHex(await sha256(css)).toBase64(),
    body: render(body, mask),
  });
}
