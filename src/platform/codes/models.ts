import { entry } from "./entry.ts";

// deno-fmt-ignore
export const models = {
  OAH_MODEL_BELOW_FLOOR: entry(1, "A review would run, or ran, on a weaker model or effort than its risk allows.", "Change the engine's pins, caps or allowed_models in .oah/config.toml (see: oah models), then: oah resume"),
  OAH_MODEL_UNRESOLVED: entry(1, "The config leaves no model that reaches the call's floor.", "Widen allowed_models or effort_caps in .oah/config.toml (see: oah models), then: oah resume"),
  OAH_EFFORT_UNSUPPORTED: entry(1, "A pinned effort is not one of the model's levels.", "Correct it in .oah/config.toml, then: oah resume"),
  OAH_SCORES_INVALID: entry(1, "A file of scores is cut, has other columns, or is no such file. Nothing was imported.", "Download it again, then: oah models import FILE"),
  OAH_MODEL_CHANGED: entry(0, "An engine lists a new model, or no longer lists one.", "oah models"),
  OAH_MODEL_CATALOG_UNAVAILABLE: entry(0, "An engine did not list its models, so the last list or its default model is used.", "oah models --refresh"),
  OAH_MODEL_NO_SCORES: entry(0, "No score is known for an engine's models, so its default model is used.", "oah models --refresh, or: oah models import FILE"),
  OAH_MODEL_NOT_LISTED: entry(0, "A model that the config names is not in its engine's list. A pin is used all the same.", "oah models"),
  OAH_SCORES_REFRESH_FAILED: entry(0, "Scores could not be fetched. The last ones are kept.", "oah models --refresh"),
  OAH_DESIGN_UNJUDGED: entry(0, "A packet was made by hand, and nobody judged how hard it is to design.", "oah recommend NAME --stage plan --request-file FILE"),
  OAH_RERANK_SCOPE_WIDENED: entry(0, "TypeSafe Jev is about to get a task's intent and scope from this repository for the first time.", "To stop it, set enabled = false under [rerank]."),
  OAH_RERANK_SECRET: entry(0, "An intent seems to hold a secret or private data, so Jev was sent nothing.", "Take it out of the packet if it does not belong there."),
  OAH_RERANK_FAILED: entry(0, "Jev is enabled but gave no answer, so the rules decided.", "Check the key with: oah doctor"),
};
