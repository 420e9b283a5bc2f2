// Codex reports tokens and no cost.
// Read on developers.openai.com/api/docs/models: both Lunas, and input and output of 6.2 Astra, 6.2 Sol and 6.1 Terra.
// The other figures are from price lists that quote OpenAI's, and have yet to be compared with its own page.
import { parse } from "smol-toml";
import type { Context } from "../platform/context.ts";
import { catalogueOf, type EngineProgram } from "../routing/catalogue.ts";
import { byGeneration, identityOf } from "../routing/names.ts";
import { codexConfig } from "./codex_settings.ts";

/** Dollars for a million tokens at OpenAI's standard API rates. Each family's newest model comes first. */
const PRICES: [model: string, input: number, cached: number, output: number][] = [
  ["gpt-6.2-astra", 8, 0.4, 40],
  ["gpt-6-astra", 10, 1, 50],
  ["gpt-6.1-sol", 2, 0.1, 10],
  ["gpt-6-sol", 2, 0.2, 10],
  ["gpt-5.6-sol", 4, 0.4, 20],
  ["gpt-6.1-terra", 1, 0.05, 5],
  ["gpt-5.6-terra", 2, 0.2, 12],
  ["gpt-6-luna", 0.1, 0.01, 0.5],
  ["gpt-5.6-luna", 0.2, 0.02, 1.2],
  ["gpt-5.5", 5, 0.5, 30],
];

/** A model without a row has the price of the last one before it in its family. `input` includes `cached`. */
export function estimateUsd(model: string, { input = 0, cached = 0, output = 0 }): number | null {
  const wanted = identityOf(model);
  const row = PRICES.find(([name]) => {
    const listed = identityOf(name);
    return listed.family === wanted.family && byGeneration(wanted, listed) >= 0;
  });
  if (!row) return null;
  const [, inputPrice, cachedPrice, outputPrice] = row;
  return (Math.max(0, input - cached) * inputPrice + cached * cachedPrice + output * outputPrice) / 1e6;
}

function configuredModel({ env }: Context): string | undefined {
  try {
    const { model } = parse(codexConfig(env));
    return typeof model === "string" ? model : undefined;
  } catch {
    // Codex itself will complain of the file.
    return undefined;
  }
}

/** Codex's events name no model. Unless oah asks for one, it takes its config's, or else the first that it lists. */
export async function pricedAs(
  context: Context,
  program: EngineProgram,
  asked: string | null,
): Promise<string | undefined> {
  return asked ?? configuredModel(context) ??
    (await catalogueOf(context, program, { ttlHours: 0, look: "kept" }))?.models.find(({ isDefault }) =>
      isDefault
    )?.id;
}
