import plan from "../../templates/impact/plan.md" with { type: "text" };
import review from "../../templates/impact/review.md" with { type: "text" };
import work from "../../templates/impact/work.md" with { type: "text" };
import { checked } from "../platform/errors.ts";
import { fitSection, shortened } from "../platform/section.ts";
import type { CallContext } from "../task/call_context.ts";
import type { Task } from "../task/task.ts";
import { edgesWhere, type Graph } from "./graph.ts";
import { impactOfChange } from "./impact.ts";
import { languageOf } from "./languages.ts";
import { isTest, stemOf, within } from "./languages/paths.ts";
import { linkMentions, MAX_AMBIGUITY, readMentions } from "./mentions.ts";
import { type Dependant, isGate } from "./query.ts";
import { describeDependant } from "./show.ts";

const HEADINGS = { plan, initial: work, correction: work, review };
const MAX_LINES = 20;
const ROOM_FOR_COUNT = 24;
const ANY_PROJECT_HAS =
  /^(index|main|test|type|util|helper|common|file|code|error|text|name|make|with|from|when)s?$/;

const lineOf = (each: Dependant): string => `- ${shortened(describeDependant(each), 300)}`;

/** People ask for "a discount in the cart", and seldom write `cart.js`. */
function calledInProse(text: string, paths: string[]): string[] {
  const words = new Set(
    text.toLowerCase().match(/[a-z]{4,}/g)?.flatMap((word) => [word, word.replace(/s$/, "")]),
  );
  const called = paths.filter((path) => {
    const stem = stemOf(path).toLowerCase();
    return words.has(stem) && !ANY_PROJECT_HAS.test(stem) && languageOf(path) && !isTest(path);
  });
  return [...Map.groupBy(called, (path) => stemOf(path).toLowerCase()).values()]
    .filter((namesakes) => namesakes.length <= MAX_AMBIGUITY).flat();
}

/** Before there is a change: the files that the request or the scope names, or where nothing depends on those, all of the scope. */
export function expectedTargets(graph: Graph, { text, scope }: CallContext): string[] {
  const { paths } = graph;
  const files = new Set(paths);
  const project = { paths, has: (path: string) => files.has(path), offers: () => ({}) };
  const isInScope = within(scope.length > 0 ? scope : ["."]);
  const links = linkMentions(project)("request.md", readMentions(text, "request.md", null));
  const named = new Set([...links.map(({ to }) => to).filter(isInScope), ...scope.filter(project.has)]);
  const hasDependants = edgesWhere(graph, (_from, to) => named.has(paths[to]!)).length > 0;
  if (hasDependants) return [...named];
  return scope.length > 0 ? paths.filter(within(scope)) : calledInProse(text, paths);
}

/** A brief's section on what depends on the task's files. */
export async function impactSection(task: Task, callContext: CallContext, maxBytes: number): Promise<string> {
  const { name, base } = task.state;
  const site = { ...task.session, git: task.git };
  // The files that the work has not touched are as on the base, whose map is there already.
  const change = { task: name, base, tree: callContext.tree, seenFrom: base, paths: callContext.changed };
  // The map advises, so a call goes ahead without it.
  const { value } = await checked(() =>
    impactOfChange(site, change, (graph) => expectedTargets(graph, callContext))
  );
  site.signal.throwIfAborted();
  // The brief lists the gates that count, and a far importer is not worth its bytes.
  const worthy = (value?.results ?? []).filter((each) => !isGate(each) && (each.depth <= 2 || each.test));
  const { text, shown } = fitSection(
    HEADINGS[callContext.stage],
    worthy.slice(0, MAX_LINES),
    lineOf,
    maxBytes - ROOM_FOR_COUNT,
  );
  const left = worthy.length - shown.length;
  return text && left > 0 ? `${text}\n- and ${left} more` : text;
}
