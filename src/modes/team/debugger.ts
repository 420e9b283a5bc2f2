import template from "../../../templates/briefs/steps-done.md" with { type: "text" };
import { fitSection, shortened } from "../../platform/section.ts";
import { capped } from "../../platform/text.ts";
import { rolePrompt } from "../../skills/roles.ts";
import type { Task } from "../../task/task.ts";
import type { StepState } from "./state.ts";

const MAX_BYTES = 4000;

function lineOf({ id, instructions, end }: StepState): string {
  const outcome = end?.how === "joined" ? capped(end.paths, 4).join(", ") || "no file" : "not done";
  return `- ${id} (${outcome}): ${shortened(instructions, 200)}`;
}

/** Goes ahead of a correction's own job: the debugger's role, and which step wrote what. */
export async function debuggerPrompt(task: Task): Promise<string> {
  const steps = task.state.team!.steps.filter(({ scope }) => scope.length > 0);
  return `${await rolePrompt(task, "debugger")}\n\n${fitSection(template, steps, lineOf, MAX_BYTES).text}`;
}
