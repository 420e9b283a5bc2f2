import { warn, type Warning } from "../../html/parts.ts";
import type { Reported } from "../../loop/mode.ts";
import { assumptionLine, openQuestions, overrideLine } from "./decisions.ts";

export function warnings({ state: { design, draft } }: Reported): Warning[] {
  if (!draft) return [];
  const override = design && overrideLine(design);
  return [
    ...(override ? [warn("intent", "ambiguous", override)] : []),
    ...openQuestions(design).map((question) => warn("intent", "assumed", assumptionLine(question), "info")),
  ];
}
