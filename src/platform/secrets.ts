import type { Env } from "./context.ts";

const SECRET_NAME = /(^|_)(API_?KEY|KEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)/i;
/** Shorter values are words such as `true`, and masking them would only damage the text. */
const MIN_SECRET_LENGTH = 12;
const SECRET_SHAPES = new RegExp(
  [
    // Not inside a word such as "task-", but also straight after a colour code or an escaped line break.
    /(?<=\b|\[[\d;]{0,12}m|\\[nrt])sk-[\w-]{24,}/,
    /(?:gh[pousr]_|github_pat_|glpat-|npm_|xox[abprs]-)[\w-]{20,}/,
    /(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
    /(?<=:\/\/[^\s/:@]{0,200}:)[^\s/@"]{1,300}(?=@(?!localhost\b|127\.0\.0\.1\b))/,
    /-----BEGIN [A-Z ]*PRIVATE KEY-----(?:(?!-----BEGIN)[\w\s+/=\\:,-]){0,8000}?-----END [A-Z ]*PRIVATE KEY-----/,
  ].map((shape) => shape.source).join("|"),
  "g",
);

/** Returns a function that hides the environment's keys, and text shaped like a key. */
export function masker(env: Env): (text: string) => string {
  const values = Object.entries(env)
    .filter(([name, value]) => SECRET_NAME.test(name) && value.length >= MIN_SECRET_LENGTH)
    .filter(([name, value]) =>
      !name.startsWith("GIT_CONFIG_") && !/^([/~]|[A-Za-z]:[\\/])\S*[\\/]/.test(value)
    )
    // Also as it would stand in an engine's JSON events. The longest first, since one key may begin with another.
    .flatMap(([, value]) => [value, JSON.stringify(value).slice(1, -1)])
    .sort((a, b) => b.length - a.length);
  return (text) =>
    values.reduce((rest, value) => rest.replaceAll(value, "[secret]"), text).replace(
      SECRET_SHAPES,
      "[secret]",
    );
}

/** The end of a program's output, as it is recorded. Masked before it is cut, so that half a key cannot slip through. */
export const maskedEnd = (text: string, env: Env, length = 6000): string =>
  masker(env)(text.slice(-2 * length)).slice(-length);

const PRIVATE_SHAPES: [what: string, shape: RegExp][] = [
  [
    "a password or key",
    /\b\w{0,40}(?:passw(?:or)?d|secret|token|api[_-]?key)["']?\s{0,3}[:=]\s{0,3}["']?(?=[^\s"']{0,200}\d)[^\s"']{8}/i,
  ],
  ["an e-mail address", /[\w.+-]@(?!example\.(?:com|org|net)\b)(?:[a-z\d-]{1,63}\.){1,8}[a-z]{2,}\b/i],
  ["a path in a home folder", /(?<![\w.-])(?:\/home\/|\/Users\/|[A-Za-z]:[\\/]+Users[\\/]+)[\p{L}\d]/u],
  ["a private network's address", /\b(?:10\.\d{1,3}|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.\d{1,3}\.\d{1,3}\b/],
];

/** What kind of thing in `text` should not leave this machine, never the thing itself; or null. */
export function privateIn(text: string, env: Env): string | null {
  if (masker(env)(text) !== text) return "a password or key";
  return PRIVATE_SHAPES.find(([, shape]) => shape.test(text))?.[0] ?? null;
}
