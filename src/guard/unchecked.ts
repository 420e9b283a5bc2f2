import { oah } from "../platform/advice.ts";
import { isWorker } from "../platform/context.ts";
import { OahError, type Refusal } from "../platform/errors.ts";
import type { Caller } from "./caller.ts";

function isTaskInPlay({ site, env }: Pick<Caller, "site" | "env">): boolean {
  try {
    return isWorker(env) || (site?.store.openTasks().length ?? 0) > 0;
  } catch {
    // The user's own agent must stay free to look into a damaged store.
    return false;
  }
}

/** The denial of a write or command that the hook could not check, or null where nothing is at stake. */
export function denialOfUnchecked(
  caller: Pick<Caller, "site" | "env">,
  error: unknown,
  cause: string,
): Refusal | null {
  const refusal = error instanceof OahError ? error.refusal : null;
  // The config is read only after the lease has allowed the write.
  if (refusal?.code.startsWith("OAH_CONFIG_") || !isTaskInPlay(caller)) return null;
  return {
    code: "OAH_HOOK_UNCHECKED",
    message: `oah's hook could not check this, so nothing was done: ${cause}.`,
    next: refusal?.code === "OAH_HOOK_UNCHECKED"
      ? refusal.next ?? "Do it in smaller, plainer steps, and write files with your edit tool."
      : oah`hooks status`.after(
        "Try once more. If that fails too, say so in your reply. The cause is also in:",
      ),
  };
}
