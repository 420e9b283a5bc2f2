import type { Stage } from "../platform/config.ts";
import type { Purpose } from "./events.ts";
import { setRecordApart } from "./record_state.ts";
import { isCarried } from "./scope.ts";
import type { Task } from "./task.ts";

const MAX_REQUEST = 2000;

/** What one engine call is about, for everything that is chosen to fit it. */
export interface CallContext {
  stage: Stage;
  purpose: Purpose;
  /** The accepted intent, or before there is one the request. */
  text: string;
  /** Empty while the task is being planned. */
  scope: string[];
  /** The paths that differ between the base and `tree`, apart from the task's page in the wiki and `init`'s files. */
  changed: string[];
  /** The git tree or commit that the call sees. */
  tree: string;
}

export async function occasionOf(
  task: Task,
  stage: Stage,
  purpose: Purpose,
  tree: string,
): Promise<CallContext> {
  const { accepted, request, scope, base } = task.state;
  const { changes } = setRecordApart(task.state, await task.git.changes(base, tree));
  const changed = changes.filter((change) => !isCarried(task.state, change)).map(({ path }) => path);
  return { stage, purpose, text: accepted?.intent ?? request ?? "", scope, changed, tree };
}

/** The intent rewords the request, so what the user named in the request is kept beside it. */
export function allThatWasAsked({ state }: Task, { text }: CallContext): string {
  return state.request && state.request !== text ? `${state.request.slice(0, MAX_REQUEST)}\n${text}` : text;
}
