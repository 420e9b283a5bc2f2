// A lease names no session, so its agent is known by what it does: it takes the lease, or writes under it.
import { isWorker } from "../platform/context.ts";
import type { Lease } from "../task/events.ts";
import type { Caller } from "./caller.ts";

interface AgentSeen {
  type: "agent-seen";
  session: string;
}

/** `oah start` is seen before it runs, and its permission prompt may stay open for a while. */
const LEAD_TIME_MS = 10 * 60_000;

export function noteAgent({ site, session, env }: Caller): void {
  if (!site || isWorker(env)) return;
  const last = site.store.latest<AgentSeen>("agent-seen", site.root);
  if (last?.session === session && Date.now() - last.at < LEAD_TIME_MS / 2) return;
  const seen: AgentSeen = { type: "agent-seen", session };
  site.store.append(seen, { key: site.root });
}

/** The session that last worked under the lease, or null if none has been seen to. */
export function agentOf({ site }: Caller, lease: Lease): string | null {
  const last = site?.store.latest<AgentSeen>("agent-seen", site.root);
  return last && last.at > lease.takenAt - LEAD_TIME_MS ? last.session : null;
}
