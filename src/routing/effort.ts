import { EFFORTS, type EngineSettings, type Tier } from "../platform/config.ts";
import { answersTo, type Rated } from "./ladder.ts";

/** For a model whose levels are not listed. Every model that either CLI lists takes these. */
const USUAL_LEVELS = ["low", "medium", "high", "xhigh"];
/** Some models end at `xhigh`, and that is enough for any floor. */
const LEAST: Record<Tier, string> = { low: "none", medium: "medium", high: "high", max: "xhigh" };

/** Levels that oah does not know, such as Codex's `ultra`, come after those that it does. */
function rank(effort: string): number {
  const index = (EFFORTS as readonly string[]).indexOf(effort);
  return index < 0 ? EFFORTS.length : index;
}

export const isTooLittle = (effort: string | null, floor: Tier): boolean =>
  effort !== null && rank(effort) < rank(LEAST[floor]);

/** A pinned effort as it is; else the tier's own, or the nearest that the model and its cap allow. */
export function effortFor(model: Rated | undefined, settings: EngineSettings, tier: Tier): string | null {
  const levels = model?.efforts ?? USUAL_LEVELS;
  const pinned = settings.tiers[tier].effort || settings.effort;
  // Codex's further levels are other ways of working, such as delegating or going on for days, and not more thought.
  if (pinned === "highest") return EFFORTS.findLast((effort) => levels.includes(effort)) ?? null;
  if (pinned) return pinned;
  const caps = Object.entries(settings.effort_caps).filter(([name]) => model && answersTo(model, name));
  const most = Math.min(rank(tier), ...caps.map(([, cap]) => rank(cap)));
  return levels.findLast((level) => rank(level) <= most) ?? levels[0] ?? null;
}
