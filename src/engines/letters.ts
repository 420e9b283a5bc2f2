// Records what a worker's hooks and tools left in its call's outbox. The worker can write there too, so little is taken.
import * as v from "valibot";
import { DETECTABLE } from "../lessons/kinds.ts";
import { recordMistake } from "../lessons/record.ts";
import { OahError } from "../platform/errors.ts";
import { listFolder, readText, remove } from "../platform/files.ts";
import { LETTER_SUFFIX } from "../platform/outbox.ts";
import { Task } from "../task/task.ts";
import { noteFiring } from "./firings.ts";
import { HOOK_EVENTS } from "./hooks.ts";

const text = v.pipe(v.string(), v.transform((each) => each.slice(0, 1000)));
const letterSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.variant("type", [
    v.object({
      type: v.literal("mistake"),
      kind: v.picklist(DETECTABLE),
      detail: text,
      paths: v.optional(v.array(v.string())),
      counts: v.optional(v.boolean()),
    }),
    v.object({ type: v.literal("remarked"), verb: v.picklist(["Decided", "Noted"]), text }),
    v.object({
      type: v.literal("fired"),
      source: v.picklist(["claude-worker", "codex-worker"]),
      hook: v.picklist(HOOK_EVENTS),
      error: text,
    }),
  ]),
);

export const outboxIn = (callFolder: string): string => `${callFolder}/outbox`;
export const usageFileIn = (callFolder: string): string => `${outboxIn(callFolder)}/usage.json`;

function open(path: string): v.InferOutput<typeof letterSchema> | null {
  try {
    const { success, output } = v.safeParse(letterSchema, readText(path));
    return success ? output : null;
  } catch (error) {
    if (error instanceof OahError) return null;
    throw error;
  }
}

const WATCH_MS = 50;

export class Letters {
  /** A hook was among the senders. */
  hasFired = false;

  constructor(private readonly task: Task, private readonly callFolder: string) {}

  read(): void {
    const { session, name } = this.task;
    const folder = outboxIn(this.callFolder);
    const files = listFolder(folder).map(({ name }) => name).filter((file) => file.endsWith(LETTER_SUFFIX));
    for (const file of files.sort()) {
      const letter = open(`${folder}/${file}`);
      if (letter?.type === "mistake") recordMistake(session.store, { ...letter, task: name });
      if (letter?.type === "remarked") {
        // Also from a lane, the record is the task's.
        const remark = { verb: letter.verb, by: "a worker", text: letter.text };
        new Task(session, name).record({ type: "remarked", remark });
      }
      if (letter?.type === "fired") {
        this.hasFired = true;
        noteFiring({ ...session, env: {} }, letter.source, letter.hook, letter.error);
      }
      remove(`${folder}/${file}`);
    }
  }

  /** Reads while the call goes on, so that a lesson already holds for the worker's next move. */
  watch(): Disposable {
    const timer = setInterval(() => {
      try {
        this.read();
      } catch {
        // The letter stays, and the reading at the call's end reports the cause.
      }
    }, WATCH_MS);
    return { [Symbol.dispose]: () => clearInterval(timer) };
  }
}
