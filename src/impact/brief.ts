import plan from "../../templates/impact/plan.md" with { type: "text" };
import review from "../../templates/impact/review.md" with { type: "text" };
import work from "../../templates/impact/work.md" with { type: "text" };
import { encode, oneLine, unique } from "../platform/text.ts";
import type { Occasion } from "../task/occasion.ts";
import type { Task } from "../task/task.ts";
import type { Graph } from "./graph.ts";
import { impactOfChange } from "./impact.ts";
import { linkMentions, readMentions } from "./mentions.ts";
import { within } from "./paths.ts";
import { isGate } from "./query.ts";
import { describeDependant } from "./show.ts";

const HEADINGS = { plan, initial: work, correction: work, review };
const ROOM_FOR_COUNT = 24;

/** Before there is a change: the files that the request or the scope names, or else all of the scope. */
function expectedTargets({ paths }: Graph, { text, scope }: Occasion): string[] {
  const files = new Set(paths);
  const project = { paths, has: (path: string) => files.has(path), offers: () => ({}) };
  const isInScope = within(scope.length > 0 ? scope : ["."]);
  const mentioned = linkMentions(project)("request.md", readMentions(text, "request.md", null)).map((
    { to },
  ) => to);
  const named = unique([...mentioned.filter(isInScope), ...scope.filter(project.has)]);
  return named.length > 0 ? named : paths.filter(within(scope));
}

/** A brief's section on what depends on the task's files. */
export async function impactSection(task: Task, occasion: Occasion, maxBytes: number): Promise<string> {
  const { name, base } = task.state;
  const { results } = await impactOfChange(
    { ...task.session, git: task.git },
    { task: name, base, tree: occasion.tree },
    (graph) => expectedTargets(graph, occasion),
  );
  // The brief lists the gates that count, and a far importer is not worth its bytes.
  const lines = results.filter((each) => !isGate(each) && (each.depth <= 2 || each.test))
    .map((each) => `- ${oneLine(describeDependant(each))}\n`);
  let room = maxBytes - encode(HEADINGS[occasion.stage]).length - ROOM_FOR_COUNT;
  const shown = lines.filter((line) => room >= 0 && (room -= encode(line).length) >= 0);
  if (shown.length === 0) return "";
  const left = lines.length - shown.length;
  return HEADINGS[occasion.stage] + shown.join("") + (left > 0 ? `- and ${left} more\n` : "");
}
