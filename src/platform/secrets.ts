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
    /-----BEGIN [A-Z ]*PRIVATE KEY-----[\w\s+/=\\:,-]{0,8000}?-----END [A-Z ]*PRIVATE KEY-----/,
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
