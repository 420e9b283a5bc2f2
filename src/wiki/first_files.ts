import decision from "../../templates/wiki/decision.md" with { type: "text" };
import index from "../../templates/wiki/index.md" with { type: "text" };
import log from "../../templates/wiki/log.md" with { type: "text" };
import note from "../../templates/wiki/note.md" with { type: "text" };
import type { Session } from "../platform/repository.ts";
import type { SettingsChange } from "../platform/settings_edit/journal.ts";
import { canHold, indexFile, logFile, type WikiSettings } from "./pages.ts";

export const FIRST_TEXTS = { index, log, note, decision };

/** What `oah init` writes. The wiki is the project's from then on, so nothing replaces or removes these. */
export async function wikiChanges(
  session: Session,
  { enabled, dir }: WikiSettings,
): Promise<SettingsChange[]> {
  if (!enabled || !await canHold(session, session.git, indexFile(dir))) return [];
  return [
    { kind: "file", keep: true, path: indexFile(dir), text: index, about: "the wiki's index" },
    { kind: "file", keep: true, path: logFile(dir), text: log, about: "the wiki's log" },
  ];
}
