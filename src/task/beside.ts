import type { OnSpawn } from "../platform/context.ts";
import type { Session } from "../platform/repository.ts";
import type { TaskEvent } from "./events.ts";
import type { TaskState } from "./state.ts";
import { Task } from "./task.ts";

/**
 * The same task, for oah's own work beside an engine's call. Unlike a lane it has no state of its own: only its processes
 * are recorded apart, and it can be stopped and silenced alone.
 */
export class Beside extends Task {
  constructor(private readonly parent: Task, chore: string, own: Pick<Session, "signal" | "report">) {
    const { session } = parent;
    const onSpawn: OnSpawn = (pid, what) =>
      parent.record({ type: "spawned", pid, what, startedAt: Date.now(), chore });
    super({ ...session, ...own, onSpawn, git: session.git.beside(session.root, onSpawn) }, parent.name);
  }

  override get state(): TaskState {
    return this.parent.state;
  }

  override record(...events: TaskEvent[]): void {
    this.parent.record(...events);
  }
}
