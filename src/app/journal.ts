import { refuseWorker } from "../loop/control.ts";
import { refuseIfEnded } from "../loop/facts.ts";
import { askModes, type Behaviour, modesOf } from "../loop/mode.ts";
import type { Progress } from "../platform/context.ts";
import { refuse } from "../platform/errors.ts";
import type { Recorded } from "../platform/store.ts";
import { clockTime } from "../platform/text.ts";
import type { TaskEvent } from "../task/events.ts";
import type { Task } from "../task/task.ts";

const MAX_MESSAGE = 8000;

interface JournalEntry {
  id: number;
  at: number;
  progress: Progress;
}

function progressOf(event: Recorded<TaskEvent>, modes: Behaviour[]): Progress | null {
  if (event.type === "noticed") return { kind: "notice", code: event.code, text: event.text };
  if (event.type === "noted") {
    return { kind: "did", ok: true, text: `your note: ${event.text}`, at: event.at };
  }
  const said = askModes({ modes }, ({ view }) => view?.log?.(event));
  if (said) return { kind: "did", ok: true, text: said, at: event.at };
  if (event.type === "closed") return { kind: "did", ok: true, text: event.ending.how, at: event.at };

  if (event.type !== "progress") return null;
  const { ok, text, spend, at } = event;
  return ok === null ? { kind: "doing", text, spend, at } : { kind: "did", ok, text, spend, at };
}

/** What a person in front of the run saw, or would have seen. */
export async function journal(task: Task, afterId = 0): Promise<JournalEntry[]> {
  const modes = await modesOf(task.state);
  return task.session.store.history<TaskEvent>(task.name, afterId).flatMap((event) => {
    const progress = progressOf(event, modes);
    return progress ? { id: event.id, at: event.at, progress } : [];
  });
}

export function entryLine({ at, progress }: JournalEntry): string[] {
  if (progress.kind === "doing" || progress.kind === "shown") return [];
  return [
    `${clockTime(at)} ${
      progress.kind === "did" ? progress.ok ? "✓" : "✗" : `! ${progress.code}:`
    } ${progress.text}`,
  ];
}

/** A word to the engines. It needs no lock, so it reaches a run that is under way. */
export function addNote(task: Task, text: string): void {
  refuseWorker(task.session);
  refuseIfEnded(task);
  if (!text.trim() || text.length > MAX_MESSAGE) {
    refuse("OAH_USAGE", `A message has 1 to ${MAX_MESSAGE} characters.`);
  }
  task.record({ type: "noted", text: text.trim() });
}
