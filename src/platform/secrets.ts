// The one rule for what is a secret: the values that oah knows, and text that has the shape of one.
import type { Env } from "./context.ts";
import { copiedSecrets, expectChanges, type Repository, watchCopies, watchedEnv } from "./copied_secrets.ts";
import { secretsInEnv } from "./secret_reading.ts";
import { sightingsIn, stumpsIn } from "./secret_search.ts";
import { type SecretRange, shapesIn } from "./secret_shapes.ts";
import type { Secret } from "./secret_values.ts";
import type { Store } from "./store.ts";

export const MASK = "[secret]";

const NO_VARIABLES = {};
const ofEnv = new WeakMap<Env, Secret[]>();

function secretsOfEnv(env: Env): Secret[] {
  if (!ofEnv.has(env)) ofEnv.set(env, secretsInEnv(env));
  return ofEnv.get(env)!;
}

/** The values that must not be committed to this repository, as its files and the variables are right now. */
export const knownSecrets = (repository: Repository): Secret[] => [
  ...watchCopies(repository, true).secrets(true),
  ...secretsOfEnv(repository.env),
];

/** The values that a mask hides. */
export const maskedValues = (env: Env): Secret[] => [...secretsOfEnv(env), ...copiedSecrets()];

/** In a line of JSON, a lone backslash before the mask would make the line unreadable. */
function withoutOpenEscape(text: string): string {
  let backslashes = 0;
  while (text.at(-1 - backslashes) === "\\") backslashes++;
  return backslashes % 2 === 1 ? text.slice(0, -1) : text;
}

/** Secrets that overlap become one mask, so that no part of either is left. */
function without(text: string, spans: SecretRange[], keepsLines: boolean): string {
  let [rest, done] = ["", 0];
  for (const { start, end } of spans.sort((a, b) => a.start - b.start)) {
    if (start >= done) rest += withoutOpenEscape(text.slice(done, start)) + MASK;
    if (keepsLines) rest += text.slice(Math.max(start, done), end).replace(/[^\n]+/g, "");
    done = Math.max(done, end);
  }
  return rest + text.slice(done);
}

function masked(text: string, env: Env, keepsLines = false): string {
  const secrets = maskedValues(env);
  return without(
    text,
    [...sightingsIn(text, secrets), ...stumpsIn(text, secrets), ...shapesIn(text)],
    keepsLines,
  );
}

/** Returns a function that hides the secrets of the variables and of the copied files, and text shaped like a key. */
export function masker(env: Env): (text: string) => string {
  expectChanges();
  return (text) => masked(text, env);
}

/** Lets a store from `findSite` be written. */
export function maskRecords(site: Repository & { store: Store }): void {
  watchCopies(site, false);
  site.store.mask = masker(site.env);
}

/** For code that reads a project's files, and is given no environment. Each line keeps its number. */
export const maskedSource = (text: string): string => masked(text, watchedEnv() ?? NO_VARIABLES, true);

/** The end of a program's output, as it is recorded. Masked before it is cut, so that half a key cannot slip through. */
export const maskedEnd = (text: string, env: Env, length = 6000): string =>
  masker(env)(text.slice(-2 * length)).slice(-length);
