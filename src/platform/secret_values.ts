// Which values are secrets, going by their names and by what they look like.
import { encode } from "./text.ts";

export interface Secret {
  value: string;
  /** For messages: the variable, and the file that it is in. */
  name: string;
}

/**
 * What a name says of its value. A `secret` may also be the name of a key's file, which a `password` hardly is.
 * `unsure`: TOKEN_HEADER describes a secret, and TOKEN_DB is one.
 */
export type Hint = "password" | "secret" | "unsure" | "harmless" | "none";

export const isTelling = (hint?: Hint): boolean => hint === "password" || hint === "secret";

const anyOf = (words: string): string => words.trim().split(/\s+/).join("|");

// A name is looked at as its words in lower case, with a space around each. A word may be run into the one before.
const PASSWORD = `(?:[a-z]*(?:${
  anyOf("password passwd passphrase passcode pwd pw (?<!by|com|ask|sur)pass")
})s?|pin(?= $))`;
const PASSWORD_WORD = new RegExp(` ${PASSWORD} `);
const SECRET_WORD = new RegExp(
  ` (?:[a-z]*(?:${anyOf("secret token credential (?<!mon|don|tur|hoc|hot|val)key (?<!com|s)pat")})|` +
    `${anyOf("psk salt pepper cred cookie bearer jwt dsn webhook authorization mnemonic")})s? |` +
    ` auth (?:$|string |code |value )| (?:bw|op) session `,
);
const OTHER_KEY = new RegExp(
  ` (?:${
    anyOf("public pub publishable site primary foreign sort partition cache routing config")
  }) ?keys?(?= )`,
  "g",
);
/** After a password's word, these say whose it is. */
const OWNER = anyOf("user login email host server root project database db");
const OWNED_PASSWORD = new RegExp(` ${PASSWORD} (?:(?:${OWNER})s? )+$`);
const DESCRIBES = new RegExp(
  ` (?:${OWNER}|${
    anyOf(
      `name username hostname endpoint domain origin addr address port url uri
      file path dir folder home sock socket bucket region zone schema table queue topic
      model version tag image branch commit sha hash checksum digest integrity env environment mode level type
      id arn ttl timeout length size prefix header issuer audience scope algorithm locale lang option flag`,
    )
  })s? $`,
);

export function hintOf(name: string): Hint {
  const spaced = name.slice(-100).replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  const all = ` ${spaced.match(/[a-z]+/g)?.join(" ") ?? ""} `;
  const words = all.replace(OTHER_KEY, "");
  const describes = DESCRIBES.test(words) && !OWNED_PASSWORD.test(words);
  if (PASSWORD_WORD.test(words)) return describes ? "unsure" : "password";
  if (SECRET_WORD.test(words)) return describes ? "unsure" : "secret";
  // A table's primary key is a column, and a cloud account's is a secret.
  if (/ primary ?keys? /.test(all)) return "unsure";
  return describes || words !== all ? "harmless" : "none";
}

/** Shorter values turn up in any text by chance. */
const MIN_BYTES = 6;
const MIN_UNNAMED_LENGTH = 12;
const MAX_LENGTH = 8000;

/** Digits as no name has them. `s3`, `k8s` and `oauth2` are names. */
const JUMBLED = /\d{3}|\d[A-Za-z]{2}|\d[A-Za-z]\d/;
/** What a shell or a template fills in. */
const REFERENCE =
  /\{\{[^{}]{0,200}\}\}|[$#]\{[A-Za-z_][^{}]{0,200}\}|\$\([A-Za-z_./][^()]{0,200}\)|<%[^<>]{0,200}%>/g;
const LOOKUP =
  /^(?:op|vault|arn):|^(?:process\.env|os\.environ|ENV\[)|^[a-z_.]{1,40}\(["']|^\$\([a-z]+(?: |$)|^(.)\1+$/;
const BLANK = /^(?:\$[a-z_]+|\$[A-Z_][A-Z\d_]*|%\w+%|<.*>|\[.*\]|\$?\{.*\})$/;
const TO_FILL_IN = /^your[-_ ]|^(?:change|replace)[-_ ]?(?:me|this|it|with)|placeholder|[-_ ]here$/i;
const ADDRESS = /^(?:jdbc:)?[a-z][a-z\d+.-]{0,30}:\/\//;
const PATH = /^(?:~?\/|\.\.?[\\/]|[A-Za-z]:[\\/])/;
const FILE_OR_HOST = new RegExp(
  [
    /^[\w./\\-]{1,200}\.(?:pem|key|crt|pub|p8|p12|jks|json|ya?ml|toml|txt|log|db|sqlite3?)$/,
    /^(?:[\w.+-]{1,64}@)?(?:[a-z\d-]{1,63}\.){1,8}(?:com|org|net|io|dev|app|local|internal|test)(?::\d+)?$/,
  ].map(({ source }) => source).join("|"),
);
const VERSION_OR_DATE = /^v?\d{1,3}(?:\.\d{1,3}){1,3}$|^(?:19|20)\d\d-\d\d-\d\d(?:T[\d:.]{5,15}Z?)?$/;
const AMOUNT = new RegExp(
  `^(\\d+) ?(?:${
    anyOf("ms [smhdwyk] [kmg]i?b (?:sec|second|min|minute|hr|hour|day|week|month|year|bit|byte)s?")
  })?$`,
  "i",
);
const WORDS = /^(?:[A-Z]?[a-z]+|[A-Z]+)(?:[-_. ](?:[A-Z]?[a-z]+|[A-Z]+))*$/;
/** `dev_password` is a default, and `Winter-Garden` somebody's choice. */
const WORDS_IN_ONE_CASE = /^(?:[A-Z]?[a-z]+(?:[-_. ][a-z]+)*|[A-Z]+(?:[-_. ][A-Z]+)*)$/;
const UNSPEAKABLE = /[^aeiouy\W\d_]{6}/i;

const tally = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** It is made of names, and the signs that join them. */
const isWordy = (text: string): boolean => /^[\p{L}\d_ .:~/\\-]*$/u.test(text) && !JUMBLED.test(text);

/** It stands for a secret that is elsewhere. One sign of that is not enough, since a password may have any sign. */
function isStandIn(value: string): boolean {
  const rest = value.replace(REFERENCE, "");
  return LOOKUP.test(value) || (BLANK.test(value) && !JUMBLED.test(value)) ||
    (rest !== value && isWordy(rest.replace(/[$@]/g, "")));
}

const isToFillIn = (value: string): boolean => TO_FILL_IN.test(value) && isWordy(value.replace(/!+$/, ""));

/** Short or round, as a setting is. */
const isDullNumber = (digits: string): boolean =>
  /^\d{1,5}$|^\d{1,5}00$|000$|^0?123456/.test(digits) || Number(digits) % 1024 === 0 && digits.length < 11;

/** A word, a number or a stand-in. Hiding it would damage ordinary text, and finding it would prove nothing. */
function isPlain(value: string, hint: Hint): boolean {
  if (isStandIn(value) || isToFillIn(value) || VERSION_OR_DATE.test(value)) return true;
  const digits = AMOUNT.exec(value)?.[1];
  if (digits) return isDullNumber(digits);
  return value.length < 14 && (hint === "password" ? WORDS_IN_ONE_CASE : WORDS).test(value) &&
    !UNSPEAKABLE.test(value);
}

/** Unlike the parts of a name, a version or a date. */
function isNoise(part: string): boolean {
  if (/^\d+$/.test(part)) return part.length >= 4 && !/^(?:19|20)\d\d(?:\d{4})?$|^[1-9]\d*00$/.test(part);
  if (part.length >= 6 && (tally(part, /\d\D|\D\d/g) > 2 || /\d{4}/.test(part))) return true;
  return part.length >= 16 && (tally(part, /[a-z][A-Z]/g) * 6 > part.length || UNSPEAKABLE.test(part));
}

/** Whether it would pass for a key under any name. */
export function looksRandom(value: string): boolean {
  if (value.length < MIN_UNNAMED_LENGTH || /\s|^--|:\d+(?:$|[,/])/.test(value)) return false;
  return /[a-z]/i.test(value) && value.split(/[^A-Za-z\d]+/).some(isNoise);
}

/** One key in 64 begins with a slash. */
const isBase64 = (value: string): boolean =>
  /^[A-Za-z\d+/]{20,}=*$/.test(value) && tally(value, /[A-Z]/g) * 5 > value.length && looksRandom(value);

/** Whether it says where something is. The more its name promises a secret, the plainer that must be. */
function isLocation(value: string, hint: Hint): boolean {
  if (ADDRESS.test(value)) return true;
  if (!(PATH.test(value) || FILE_OR_HOST.test(value)) || isBase64(value)) return false;
  if (hint === "password") return isWordy(value) && (/[\\/]/.test(value) || !/\d/.test(value));
  return hint !== "secret" || isWordy(value) || FILE_OR_HOST.test(value) || /^[^+=]+[\\/][^+=]+$/.test(value);
}

/** A letter, a digit and a sign, as the rules for passwords ask. */
const looksChosen = (value: string): boolean =>
  !/\s/.test(value) && [/[A-Za-z]/, /\d/, /[!#$%&*?@^]/].every((kind) => kind.test(value));

export function isSecret(value: string, hint: Hint): boolean {
  if (hint === "harmless" || value.length > MAX_LENGTH || encode(value).length < MIN_BYTES) return false;
  if (isPlain(value, hint) || isLocation(value, hint)) return false;
  return isTelling(hint) || looksRandom(value) || (hint === "unsure" && looksChosen(value));
}

const STOCK_PASSWORD = new RegExp(
  `^(?:${
    anyOf("postgres mysql mongo redis password pass secret admin root guest user test example x-oauth-basic")
  })$`,
  "i",
);
const OWN_MACHINE = /^(?:[\w-]+|127\.0\.0\.1|\[::1\]|.*\.(?:localhost|test|example|invalid))$/i;

/** In front of a real host, even a word is somebody's password. */
export function isPasswordFor(host: string, written: string): boolean {
  // Markdown and JSON put backslashes before signs, also before those of the mask.
  const password = written.replace(/\\+(?=[^A-Za-z\d\\])/g, "");
  if (isStandIn(password) || STOCK_PASSWORD.test(password)) return false;
  return !isPlain(password, "password") || !(OWN_MACHINE.test(host) || isToFillIn(password));
}
