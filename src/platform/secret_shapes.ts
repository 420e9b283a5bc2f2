// Text that is a secret by its form alone. A test holds this to cover every rule of the built-in scanner.
import { isPasswordFor } from "./secret_values.ts";

export interface SecretRange {
  start: number;
  end: number;
}

/** Not inside a word such as "task-", but also straight after a colour code, an escape or an encoded sign. */
export const WORD_START = /(?<=^|[^A-Za-z]|\[[\d;]{0,12}m|\\[nrt]|%[\dA-F]{2})/.source;

/** How each maker's keys begin, and the fewest characters that follow. */
const PREFIXES: [prefixes: string, least: number][] = [
  ["gh[pousr]_|github_pat_|glpat-|dckr_pat_|tskey-[a-z]{2,20}-", 20],
  ["[sr]k_(?:live|test)_", 24],
  ["gsk_|lin_api_|ntn_|shp(?:at|ca|pa|ss)_|glsa_|figd_|cf(?:k|ut|at)_|hv[sbr]\\.", 32],
];
const KEYS = [
  // GitHub's tokens for apps have three parts.
  /ghs_\d{1,20}_[\w-]{1,1000}\.[\w-]{1,10000}\.[\w-]+/.source,
  ...PREFIXES.map(([prefixes, least]) => `(?:${prefixes})[\\w-]{${least},}`),
  ...[
    /sk-[\w-]{24,}|npm_(?:\w{36}\b|[A-Za-z\d]{20,})/,
    /hf_[A-Za-z]{34,}|vc[piark]_[A-Za-z\d]{20,}|dapi[\da-fA-F]{32}(?:-\d)?/,
    /(?:glc_|ops_ey)[A-Za-z\d+/=]{32,}/,
    /SG\.(?=[\w.-]{66})[\w-]{1,128}\.[\w-]+/,
    /(?:xox[abpors]|xapp)-[A-Za-z\d]{1,40}-[\w-]+|xox[abprs]-[\w-]{20,}/,
    /(?:A3T[A-Z\d]|A[KS]IA|A[GIN]PA|AIDA|AROA|ANVA)[A-Z\d]{16}\b/,
  ].map(({ source }) => source),
];
const ARMOUR = "[A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----";
export const KEY_BEGIN = `-----BEGIN${ARMOUR}`;

/** Where a shape has a group, only that is the secret, and it ends the match. */
const SHAPES = [
  `${WORD_START}(?:${KEYS.join("|")})`,
  /sk-(?:(?:proj|svcacct|admin)-[\w-]{58,74}|\w{20})T3BlbkFJ[\w-]+/.source,
  `${KEY_BEGIN}(?:(?!-----BEGIN)[\\w\\s+/=\\\\:,.()-]){0,10000}?-----END${ARMOUR}`,
  /(?:secret|Secret|SECRET)_?(?:access|Access|ACCESS)_?(?:key|Key|KEY)\\?["']?\s{0,80}(?:=>|[:=])\s{0,80}\\?["']?([A-Za-z\d/+=]{40,})/
    .source,
  /_authToken=((?![$[])[^\s"'`\\]{6,})/.source,
  /:\/\/([^\s/:@"]{1,256})(?=:x-oauth-basic@)/.source,
].map((source) => new RegExp(source, "g"));
const SLACK_HOOK = /hooks\.slack\.com\/services\/(T\w{1,40}\/B\w{1,40}\/\w+)/gi;

/** People leave an `@` in a password as it is, so the last one counts. */
const SIGN_IN =
  /:\/\/([^\s/:"]{0,256}):((?:[^\s/"\\]|\\[^\snrt"]){1,300})@(\[[\d:a-f]{1,40}\]|[\w.-]{0,256})/g;

/** The passwords inside addresses. */
export function passwordsIn(text: string): SecretRange[] {
  return [...text.matchAll(SIGN_IN)].flatMap(({ index, 1: user, 2: password, 3: host }) => {
    const start = index + "://:".length + user!.length;
    return isPasswordFor(host!, password!) ? [{ start, end: start + password!.length }] : [];
  });
}

export function shapesIn(text: string): SecretRange[] {
  const keys = [...SHAPES, SLACK_HOOK].flatMap((shape) =>
    [...text.matchAll(shape)].map(({ index, 0: whole, 1: secret = whole }) => {
      const end = index + whole.length;
      return { start: end - secret.length, end };
    })
  );
  return [...keys, ...passwordsIn(text)];
}
