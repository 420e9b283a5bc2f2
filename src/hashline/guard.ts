// What every write through hashline is held to, and how its mistakes reach the lessons.
import { judgeWrite } from "../leases/writes.ts";
import type { Detectable } from "../lessons/kinds.ts";
import { placeholderIn } from "../lessons/placeholders.ts";
import { isEnforced, reportMistake } from "../lessons/record.ts";
import type { Code } from "../platform/codes.ts";
import { confine, type Confined } from "../platform/confine.ts";
import type { Context } from "../platform/context.ts";
import { checked, insist, refuse } from "../platform/errors.ts";
import type { Result } from "../platform/result.ts";
import type { Site } from "../platform/site.ts";
import { type EditReply, note, type Notice } from "./reply.ts";

export type Writer = Site & Pick<Context, "platform"> & { signal?: AbortSignal };

/** A suspected slip may be a correct edit, so it teaches nothing. */
const MISTAKES: Partial<Record<Code, Detectable>> = {
  OAH_EDIT_STALE: "stale-tag",
  OAH_REV_UNKNOWN: "stale-tag",
  OAH_EDIT_INVALID: "malformed-edit",
  OAH_SLIP_REPAIRED: "malformed-edit",
  OAH_EDIT_PLACEHOLDER: "placeholder",
  OAH_PLACEHOLDER_WRITTEN: "placeholder",
  OAH_FILE_EXISTS: "overwrite",
  OAH_WRITE_OUTSIDE_LEASE: "outside-lease",
};

/** Runs `write` if the path is in the worktree and the lease allows it. */
export async function guarded(
  writer: Writer,
  path: string,
  write: (confined: Confined, notices: Notice[]) => Promise<EditReply> | EditReply,
): Promise<Result> {
  const confined = confine(writer, path);
  const { value, problem } = await checked(() => {
    const { refusal, warning } = judgeWrite(writer, confined.real);
    insist(refusal ?? null);
    return write(confined, warning ? [note(warning)] : []);
  });
  const refusal = problem ?? value.refusal;
  const { store } = writer;
  const byKind = Map.groupBy(refusal ? [refusal] : value!.data.notices, ({ code }) => MISTAKES[code]);
  for (const [kind, [first]] of byKind) {
    if (kind && store) {
      (await import("../platform/secrets.ts")).maskRecords({ ...writer, store });
      reportMistake({ ...writer, store }, { kind, detail: first!.message, paths: [confined.name] });
    }
  }
  return value ?? { refusal };
}

/** Warns of a comment that stands in for code, or refuses it once that lesson is enforced. */
export function checkPlaceholders({ store }: Writer, name: string, added: string, before: string): Notice[] {
  const line = placeholderIn(name, added, before);
  if (line === undefined) return [];
  const message = `${JSON.stringify(line)} is a placeholder, not code.`;
  if (store && isEnforced(store, "placeholder")) {
    refuse("OAH_EDIT_PLACEHOLDER", `${message} Nothing was written.`);
  }
  return [{
    code: "OAH_PLACEHOLDER_WRITTEN",
    message: `${message} It was written as sent; put the code in its place.`,
  }];
}
