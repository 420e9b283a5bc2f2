import type { Refusal } from "../platform/errors.ts";
import type { Started } from "../platform/process_tree.ts";
import type { Recorded } from "../platform/store.ts";
import type { Command, TaskEvent } from "./events.ts";

/** Which process is working on a task, and how the last one ended. */
export interface ControlState {
  /** Set while a process holds the task. If the task's lock is free all the same, that process died. */
  holder: (Started & { command: Command }) | null;
  /** The last process that a holder started, which may outlive it. */
  child: (Started & { what: "program" | "git" }) | null;
  /** The same for each chore that went on beside a call. */
  chores: Record<string, NonNullable<ControlState["child"]>>;
  doing: { text: string; since: number } | null;
  cancelRequested: boolean;
  last: { command: Command; refusal: Refusal | null } | null;
  /** How often the task has been taken over. */
  turns: number;
  /** The user's notes that no brief has carried yet. */
  unreadNotes: string[];
}

export function idleControl(): ControlState {
  return {
    holder: null,
    child: null,
    chores: {},
    doing: null,
    cancelRequested: false,
    last: null,
    turns: 0,
    unreadNotes: [],
  };
}

export function updateControl(control: ControlState, event: Recorded<TaskEvent>): void {
  if (event.type === "took-over") {
    control.holder = { pid: event.pid, at: event.startedAt, command: event.command };
    Object.assign(control, { doing: null, cancelRequested: false, turns: control.turns + 1 });
  } else if (event.type === "let-go") {
    control.last = { command: control.holder?.command ?? "step", refusal: event.refusal };
    Object.assign(control, { holder: null, child: null, chores: {}, doing: null });
  } else if (event.type === "spawned") {
    const child = { pid: event.pid, at: event.startedAt, what: event.what };
    if (event.chore) control.chores[event.chore] = child;
    else control.child = child;
  } else if (event.type === "progress") {
    control.doing = event.ok === null ? { text: event.text, since: event.at } : null;
  } else if (event.type === "cancel-requested") {
    control.cancelRequested = true;
  } else if (event.type === "noted") {
    control.unreadNotes.push(event.text);
  } else if (event.type === "call-started") {
    control.unreadNotes = [];
  }
}
