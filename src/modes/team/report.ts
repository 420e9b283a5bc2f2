import { clip, type Content, tag } from "../../html/markup.ts";
import { badge, section as pageSection, type Tone } from "../../html/parts.ts";
import type { Reported } from "../../loop/mode.ts";
import { capped, count, describeSpend, duration } from "../../platform/text.ts";
import { showScope } from "../../task/scope.ts";
import { teamData } from "./view.ts";

const TONES: Record<string, Tone> = {
  "done": "good",
  "running": "info",
  "needs you": "bad",
  "skipped": "warn",
};

export const after = "tiles";

export function section({ state, isRunning }: Reported): Content {
  const team = teamData(state, isRunning);
  if (!team || team.steps.length === 0) return null;
  const rows = team.steps.map(({ id, state, note, instructions, scope, after, engines, spend, ms }) => {
    const facts = [
      scope.length > 0 && showScope(capped(scope, 8)),
      after.length > 0 && `after ${after.join(", ")}`,
      engines.join(" and "),
      note,
      spend?.calls && `${count(spend.calls, "call")}, ${duration(ms)}, ${describeSpend(spend)}`,
    ].filter(Boolean).join(" · ");
    return tag`<div class="item"><div>${badge(TONES[state] ?? "plain", state)}</div><p><b>${id}</b> ${
      clip(instructions, 600)
    }<br><span class="dim">${clip(facts, 600)}</span></p></div>\n`;
  });
  return pageSection(
    "team",
    "Team",
    `${count(team.steps.length, "step")}, up to ${team.size} at a time`,
    rows,
  );
}
