import { clip, type Content, picture, tag } from "../html/markup.ts";
import { badge, firstOf, item, prose, remark, section, type Tone } from "../html/parts.ts";
import { describeIndependence, fateOf } from "../loop/summary.ts";
import { count, duration, linesOf, shortSha, withoutColour } from "../platform/text.ts";
import { assessmentLines, panelLines } from "../review/describe.ts";
import type { GateRecord, LandingLine, Round } from "../task/events.ts";
import { findingsById, isBlocking, type Reviews, type TrackedFinding } from "../task/review_state.ts";
import { isFailing, weaknessOf } from "./attention.ts";
import type { Report } from "./gather.ts";

// The sections on what was asked for, and on what shows that it was done.

const MAX_GATES = 100;
const MAX_ROUNDS = 20;
const MAX_FINDINGS = 25;

const OUTCOMES: Record<Round["outcome"], [Tone, string]> = {
  "converged": ["good", "nothing serious"],
  "changes-requested": ["plain", "changes requested"],
  "needs-decision": ["warn", "needed your decision"],
};
const SHOWN_TONES = {
  "proven": "good",
  "behaviour kept": "plain",
  "attested": "warn",
  "not shown": "warn",
} as const;
const CHECK_TONES: Record<LandingLine["state"], Tone> = {
  passed: "good",
  failed: "bad",
  pending: "warn",
  unverified: "warn",
  skipped: "plain",
};

export function intentSection(
  { packet, gates, proof, state: { said: [request, ...later], conversation, accepted } }: Report,
): Content {
  const entry = (name: string, body: Content) => body && tag`<dt>${name}<dd>${body}`;
  const written = (heading: string) =>
    prose((packet?.sections[heading] ?? "").replace(/^\s*None\.\s*$/, "").replace(/^- /gm, "• "));
  const conditions = packet && firstOf(packet.conditions, MAX_GATES, "condition", ({ id, text }) => {
    const by = gates.filter(({ covers }) => covers.includes(id)).map((gate) => gate.id).join(", ");
    const isAdded = packet.additions.some((each) => each.id === id);
    const found = proof?.conditions.find((each) => each.id === id);
    const aside = [isAdded && "added after you accepted", found?.why ?? (by && `checked by ${by}`)].filter(
      Boolean,
    ).join(", ");
    return tag`<p>${
      found && tag`${badge(SHOWN_TONES[found.shown], found.shown)} `
    }<code>${id}</code> ${text} <span class="dim">${aside}</span></p>`;
  });
  const entries = [
    entry("Request", prose(request ?? "")),
    entry("Outcome", written("Desired outcome")),
    entry("Done when", conditions),
    entry("Must hold", written("Constraints")),
    entry("Not goals", written("Non-goals")),
    entry("You said since", later.length > 0 && firstOf(later, MAX_FINDINGS, "note", prose)),
    ...conversation.accounts.map(({ by, text }) => entry(`${by} says`, prose(text))),
    ...conversation.notes.map(({ by, text }) => entry(`${by} notes`, prose(text))),
  ];
  const aside = accepted ? `revision ${accepted.revision}, accepted` : "not accepted yet";
  return entries.some(Boolean) && section("intent", "Intent", aside, tag`<dl>${entries}</dl>`);
}

function gateItem(gate: GateRecord): Content {
  const { id, title, state, check, expect, ms } = gate;
  const weakness = weaknessOf(gate);
  const tone = isFailing(gate) ? "bad" : weakness ? "warn" : state === "met" ? "good" : "plain";
  const facts = [gate.remark, expect && `expects “${expect}”`, ms !== null && duration(ms)].filter(Boolean);
  const output = withoutColour(gate.output).trimEnd();
  return item(badge(tone, weakness && state === "met" ? `met, ${weakness}` : state), [
    tag`<h3><code>${id}</code> ${title}</h3>`,
    check && tag`<pre class="command">${check}</pre>`,
    facts.length > 0 && tag`<p class="dim">${facts.join(" · ")}</p>`,
    output &&
    tag`<details${
      state !== "met" && tag` open`
    }><summary>The end of its output</summary><pre>${output}</pre></details>`,
  ]);
}

export function gatesSection({ gates, screenshots }: Report): Content {
  const body = gates.length > 0 ? firstOf(gates, MAX_GATES, "gate", gateItem) : remark("No gate is defined.");
  const pictures = screenshots.map(({ gate, name, file }) =>
    item(badge("plain", "screenshot"), [
      tag`<p class="dim"><code>${gate}</code> ${name}</p>`,
      picture(Deno.readFileSync(file)),
    ])
  );
  return section("gates", "Gates", "checks that oah ran itself", [body, pictures]);
}

const FATE_TONES = {
  "open": "bad",
  "dismissed by you": "warn",
  "sent to a correction": "good",
  "reviewed again": "plain",
  "follow-up": "plain",
  "reproduced": "bad",
  "reproduced, and open": "bad",
  "reproduced, and mended": "good",
  "not reproduced": "plain",
} as const;

function fateBadge(finding: TrackedFinding, reviews: Reviews): Content {
  const fate = fateOf(finding, reviews);
  return badge(FATE_TONES[fate], fate);
}

function findingBlock(finding: TrackedFinding, reviews: Reviews): Content {
  const { id, severity, title, path, line, detail, repeats, history } = finding;
  const place = [id, path && `${path}${line ? `:${line}` : ""}`, repeats && `repeats ${repeats}`];
  return tag`<div class="finding"><h4><b class="${isBlocking(finding) ? "serious" : "dim"}">${severity}</b> ${
    clip(title, 300)
  } ${fateBadge(finding, reviews)}</h4><p class="dim"><code>${
    clip(place.filter(Boolean).join(" · "), 300)
  }</code></p>${prose(detail)}${finding.repro && tag`<pre class="command">${finding.repro.check}</pre>`}${
    history.length > 0 && tag`<div class="done">${firstOf(history, 3, "answer", prose)}</div>`
  }</div>`;
}

function roundItem(round: Round, reviews: Reviews): Content {
  const { engine, model, head, confidence, summary, reasons } = round;
  const findings = findingsById(reviews, round.findings.map(({ id }) => id))
    .sort((a, b) => a.severity.localeCompare(b.severity));
  const facts = [
    `at ${shortSha(head)}`,
    describeIndependence(round),
    `confidence ${confidence}`,
    ...assessmentLines(round),
  ];
  return item(badge(...OUTCOMES[round.outcome]), [
    tag`<h3>Round ${round.round} by ${engine} <span class="dim">${model}</span></h3>`,
    tag`<p class="dim">${facts.join(" · ")}</p>`,
    prose(summary),
    prose(panelLines(round).join("; ")),
    round.panel?.votes.map(({ seat, engine, approves, summary }) =>
      prose(`Member ${seat}, ${engine}, ${approves ? "approved" : "objected"}: ${summary}`)
    ),
    prose(reasons.join("\n")),
    firstOf(findings, MAX_FINDINGS, "finding", (finding) => findingBlock(finding, reviews)),
  ]);
}

export function reviewSection({ state: { reviews } }: Report): Content {
  const { rounds } = reviews;
  const raised = new Set(rounds.flatMap(({ findings }) => findings.map(({ id }) => id)));
  const yours = reviews.findings.filter(({ id }) => !raised.has(id));
  const authors = rounds.at(-1)?.authors.join(", ");
  return section("review", "Review", authors && `of a change written by ${authors}`, [
    rounds.length === 0 && remark("There has been no review."),
    rounds.length > MAX_ROUNDS && remark(`Cut: the first ${count(rounds.length - MAX_ROUNDS, "round")}.`),
    rounds.slice(-MAX_ROUNDS).map((round) => roundItem(round, reviews)),
    yours.length > 0 &&
    item(
      badge("plain", "from you"),
      firstOf(yours, MAX_FINDINGS, "request", (each) => findingBlock(each, reviews)),
    ),
  ]);
}

export function landingSection({ checks, unassessed, state: { ending } }: Report): Content {
  const rows = checks.map(({ check, state, note, blocker }) => {
    const details = blocker?.details?.flatMap(linesOf).join("\n");
    return item(
      badge(CHECK_TONES[state], state),
      tag`<p class="check"><b>${check}</b><span>${note}</span></p>${details && tag`<pre>${details}</pre>`}`,
    );
  });
  if (rows.length === 0) {
    const why = unassessed ? `They could not be made: ${unassessed.message}` : "The task did not land.";
    return section("landing", "Landing checks", null, remark(why));
  }
  return section(
    "landing",
    "Landing checks",
    ending ? "as they stood at the landing" : "oah land makes them again",
    rows,
  );
}
