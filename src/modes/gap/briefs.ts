import planTemplate from "../../../templates/briefs/gap-plan.md" with { type: "text" };
import workTemplate from "../../../templates/briefs/gap-work.md" with { type: "text" };
import { fill } from "../../platform/text.ts";
import type { TaskState } from "../../task/state.ts";

export function gapForPlanner({ gap }: TaskState): string {
  const given = gap?.wanted ? `\n\nThe user has given the first gate's check: ${gap.wanted.check}` : "";
  return gap ? fill(planTemplate, { given }).trimEnd() : "";
}

export const gapForBuilder = ({ gap }: TaskState): string => gap ? workTemplate : "";
