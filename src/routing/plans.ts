// Claude Code asks before it bills a subscriber's usage credits, but not under `-p`, so oah has to hold back itself.
import * as v from "valibot";

const word = v.fallback(v.optional(v.string()), undefined);

/** Who pays, as Claude Code's listing tells it. */
export const accountSchema = v.fallback(
  v.object({ subscriptionType: word, apiKeySource: word, tokenSource: word, apiProvider: word }),
  {},
);

/** Whether every model is known to be paid for by the token. Any other account may have a plan. */
export function isMetered(account: v.InferOutput<typeof accountSchema>): boolean {
  const { subscriptionType, apiKeySource = "none", tokenSource = "", apiProvider = "firstParty" } = account;
  const hasKey = apiKeySource !== "none" || ["ANTHROPIC_AUTH_TOKEN", "apiKeyHelper"].includes(tokenSource);
  return !subscriptionType && (hasKey || apiProvider !== "firstParty");
}

interface Entry {
  id: string;
  description: string;
  isDefault: boolean;
  price: number | null;
}

/** Why a plan may not cover this model, or null. `usual` is the account's default. */
export function whyBeyondPlan({ id, description, isDefault, price }: Entry, usual?: Entry): string | null {
  // On a plan, Claude Code shows a price only for what is billed on top.
  if (/usage credits|extra usage/i.test(description) || (price !== null && usual?.price === null)) {
    return "it is billed to usage credits";
  }
  // Nothing in the list marks these. `best` stands for Fable wherever the account has it.
  if (/fable|mythos|^best\b/i.test(id)) return "a plan may bill it to usage credits";
  return /\[1m\]/i.test(id) && !isDefault ? "a plan may bill its 1M context to usage credits" : null;
}
