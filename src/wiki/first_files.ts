import decision from "../../templates/wiki/decision.md" with { type: "text" };
import index from "../../templates/wiki/index.md" with { type: "text" };
import log from "../../templates/wiki/log.md" with { type: "text" };
import note from "../../templates/wiki/note.md" with { type: "text" };
import type { Change } from "../platform/parts/journal.ts";
import { indexFile, logFile, templateFile, type WikiSettings } from "./pages.ts";

export const FIRST_TEXTS = { index, log, note, decision };

/** What `oah init` writes. The wiki is the project's from then on, so nothing replaces or removes these. */
export function wikiChanges({ enabled, dir }: WikiSettings): Change[] {
  const file = (path: string, text: string, about: string): Change => ({
    kind: "file",
    keep: true,
    path,
    text,
    about,
  });
  return !enabled ? [] : [
    file(indexFile(dir), index, "the wiki's index"),
    file(logFile(dir), log, "the wiki's log"),
    file(templateFile(dir, "note"), note, "the outline of a new note"),
    file(templateFile(dir, "decision"), decision, "the outline of a new decision"),
  ];
}
