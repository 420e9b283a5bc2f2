import { entry } from "./entry.ts";

// deno-fmt-ignore
export const engines = {
  OAH_ENGINE_MISSING: entry(69, "The engine's program is not on PATH.", "Install it, or change [stages] in .oah/config.toml."),
  OAH_ENGINE_AUTH: entry(69, "The engine is not signed in, or Claude Code ran in bare mode.", "Sign in, then: oah resume"),
  OAH_ENGINE_DENIED: entry(69, "The engine's service turns the account or the network away, as when a plan has ended.", "Do what the engine's message says, then: oah resume"),
  OAH_ENGINE_BILLING: entry(69, "The engine's account has no credit, is at its spending limit, or needs another plan.", "Do what the engine's message says, then: oah resume"),
  OAH_ENGINE_REFUSED: entry(1, "The request is too long for the model, or a safety filter refused it. It will probably fail again.", "Make the task smaller, reword it, or name another model or engine in .oah/config.toml."),
  OAH_ENGINE_LIMIT: entry(69, "The engine is at a usage limit or overloaded. A run waits that out, as long as its budget lasts.", "Later: oah resume"),
  OAH_ENGINE_TIMEOUT: entry(1, "A call passed its deadline, or went silent three times in a row.", "Raise timeout_min or idle_min for the engine, then: oah resume"),
  OAH_ENGINE_FAILED: entry(1, "The engine exited with an error.", "Read the call's stderr.log, then: oah resume"),
  OAH_ANSWER_INVALID: entry(1, "An engine's structured answer is empty or malformed.", "oah resume"),
  OAH_STAGE_ENGINE_MISMATCH: entry(1, "The stage belongs to another engine.", "Call that engine, or add --override-stage."),
};
