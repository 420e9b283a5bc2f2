import { teamData } from "../modes/team/view.ts";
import { capped, count, describeSpend, duration } from "../platform/text.ts";
import { showScope } from "../task/scope.ts";
import type { Report } from "./gather.ts";
import { clip, type Content, tag } from "./html.ts";
import { badge, section, type Tone } from "./parts.ts";

const TONES: Record<string, Tone> = {
  "done": "good",
  "running": "info",
  "needs you": "bad",
  "skipped": "warn",
};

export function teamSection({ state, status }: Report): Content {
  const team = teamData(state, status.state === "running");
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
  return section("team", "Team", `${count(team.steps.length, "step")}, up to ${team.size} at a time`, rows);
}
