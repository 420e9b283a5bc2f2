// Other clones' work as `status` shows it: from the last look, with no network and no process.
import { parseConfig } from "../platform/config.ts";
import { checked } from "../platform/errors.ts";
import { CONFIG_FILE } from "../platform/paths.ts";
import type { Session } from "../platform/repository.ts";
import { readRuleFile } from "../platform/site.ts";
import { capped, duration } from "../platform/text.ts";
import { describeClaim } from "./shared/board.ts";
import { readView } from "./shared/view.ts";

const MAX_SHOWN = 30;
const iso = (at: number): string => new Date(at).toISOString();

function asksToShare({ git }: Session): boolean {
  const text = readRuleFile(git, CONFIG_FILE);
  return text !== null && text.includes("leases") && parseConfig(text).leases.shared;
}

/** Null where leases are not shared, and no other clone's claim is known. */
export async function teammatesStatus(session: Session) {
  const now = Date.now();
  const view = readView(session);
  const claims = view?.claims.filter(({ clone, endsAt }) => clone !== view.clone && now < endsAt) ?? [];
  if (claims.length === 0 && !(await checked(() => asksToShare(session))).value) return null;
  const age = view
    ? `as ${view.remote} had it ${duration(Math.max(0, now - view.at))} ago`
    : "not looked at yet";
  const shown = claims.length > 0 || !view ? claims.map((claim) => describeClaim(claim, now)) : ["no leases"];
  return {
    lines: [
      `Teammates, ${age} (to look now: oah status --fetch)`,
      ...capped(shown, MAX_SHOWN).map((line) => `  ${line}`),
    ],
    data: {
      seen_at: view && iso(view.at),
      leases: claims.map(({ name, kind, by, scope, endsAt }) => ({
        name,
        kind,
        by,
        scope,
        expires_at: iso(endsAt),
      })),
    },
  };
}
