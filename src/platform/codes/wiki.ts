import { entry } from "./entry.ts";

// deno-fmt-ignore
export const wiki = {
  OAH_WIKI_DISABLED: entry(1, "The config turns the wiki off.", "Set [wiki] enabled = true in .oah/config.toml."),
  OAH_WIKI_PAGE_EXISTS: entry(1, "A page has that name already.", "Edit that page, or choose another title."),
  OAH_WIKI_DECISION_UNCLEAR: entry(1, "The words of the decision to supersede fit none, or several.", "Quote more of it, as this shows it: oah wiki search WORDS"),
  OAH_WIKI_LOG_INVALID: entry(1, "The log lacks the line under which entries go.", "Put this line above its newest entry: <!-- OAH:LOG_INSERT_BELOW -->"),
  OAH_WIKI_LINT: entry(1, "A link in the wiki is broken, or a page cannot be read.", "See to each `error` line, then: oah wiki lint"),
  OAH_WIKI_RECOVERY_PENDING: entry(69, "A rollover of the log was interrupted. Nothing is lost.", "oah wiki recover"),
  OAH_WIKI_RECOVERY_CONFLICT: entry(1, "The entries that an interrupted rollover was moving have been edited since.", "Leave each entry in the log or the archive, then: oah wiki recover --resolved"),
  OAH_WIKI_NOT_RECORDED: entry(0, "The wiki's folder is ignored, a link or another repository, so the task has no page in it.", "Set [wiki] dir, or [wiki] enabled = false."),
  OAH_FOLLOW_UP_NOT_FOUND: entry(1, "The id names no open follow-up, or those of several tasks.", "oah follow-ups"),
  OAH_FOLLOW_UP_IN_TASK: entry(1, "The follow-up's own task is still open, or another was made from it.", "oah status"),
};
