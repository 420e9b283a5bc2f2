// Which values are secrets, going by their names and by what they look like.
import { encode } from "./text.ts";

export interface Secret {
  value: string;
  /** For messages: the variable, and the file that it is in. */
  name: string;
}

/** What a name says of its value. `unsure`: TOKEN_HEADER describes a secret, and DB_PASSWORD_ROOT is one. */
export type Hint = "secret" | "unsure" | "harmless" | "none";

const anyOf = (words: string): string => words.trim().split(/\s+/).join("|");

// A name is looked at as its words in lower case, with a space around each.
const SECRET_WORD = new RegExp(
  ` (?:[a-z]*(?:${anyOf("password passwd passphrase passcode secret token credential")})|` +
    `[a-z]*(?<!by|com|ask|sur)pass|(?:api|access|secret|private|license|master)?key|` +
    `(?:${anyOf("pwd pw pat psk salt pepper cred cookie bearer jwt dsn webhook authorization")}))s? | auth $`,
);
const OTHER_KEY = new RegExp(
  ` (?:${anyOf("public pub publishable site primary foreign sort partition cache routing config")}) keys? `,
);
const DESCRIBES = new RegExp(
  ` (?:${
    anyOf(
      `name user username login email host hostname server endpoint domain origin addr address port url uri
      file path dir folder home root sock socket bucket region zone project database db schema table queue topic
      model version tag image branch commit sha hash checksum digest integrity env environment mode level type
      id arn ttl timeout length size prefix header issuer audience scope algorithm locale lang option flag`,
    )
  })s? $`,
);

export function hintOf(name: string): Hint {
  const spaced = name.slice(-100).replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  const words = ` ${spaced.match(/[a-z]+/g)?.join(" ") ?? ""} `;
  if (OTHER_KEY.test(words)) return "harmless";
  const describes = DESCRIBES.test(words);
  return SECRET_WORD.test(words) ? describes ? "unsure" : "secret" : describes ? "harmless" : "none";
}

/** Shorter values turn up in any text by chance. */
const MIN_BYTES = 6;
const MIN_UNNAMED_LENGTH = 12;
const MAX_LENGTH = 8000;

/** It stands for a secret that is elsewhere, or is still to be filled in. */
const STAND_IN = new RegExp(
  [
    /^(?:\$[a-z_]+|\$[A-Z_][A-Z\d_]*|%\w+%|<.*>|\[.*\]|\{.*\}|(.)\1+)$/,
    /\$\{|^\$\(|^(?:op|vault|arn):|^(?:process\.env|os\.environ|ENV\[)|^[a-z_.]{1,40}\(["']/,
  ].map(({ source }) => source).join("|"),
);
const TO_FILL_IN = /^your[-_ ]|^(?:change|replace)[-_ ]?(?:me|this|it|with)|placeholder|[-_ ]here$/i;
const LOCATION = new RegExp(
  [
    /^(?:~?\/|\.\.?[\\/]|[A-Za-z]:[\\/])|^(?:jdbc:)?[a-z][a-z\d+.-]{0,30}:\/\//,
    /^[\w./\\-]{1,200}\.(?:pem|key|crt|pub|p8|p12|jks|json|ya?ml|toml|txt|log|db|sqlite3?)$/,
    /^(?:[\w.+-]{1,64}@)?(?:[a-z\d-]{1,63}\.){1,8}(?:com|org|net|io|dev|app|local|internal|test)(?::\d+)?$/,
  ].map(({ source }) => source).join("|"),
);
const NUMERAL = /^v?\d{1,4}(?:[.:/T-]\d{1,5}){1,7}Z?$|^\d+ ?[a-z]{1,7}$(?<=^.{0,9})/;
const DULL_NUMBER = /^\d{0,7}$|000$|^0?1234567/;
const WORDS = /^(?:[A-Z]?[a-z]+|[A-Z]+)(?:[-_. ](?:[A-Z]?[a-z]+|[A-Z]+))*$/;
const UNSPEAKABLE = /[^aeiouy\W\d_]{6}/i;

const tally = (text: string, pattern: RegExp): number => text.match(pattern)?.length ?? 0;

/** A word, a number or a stand-in. Hiding it would damage ordinary text, and finding it would prove nothing. */
function isPlain(value: string): boolean {
  if (STAND_IN.test(value) || NUMERAL.test(value)) return true;
  if (/^\d+$/.test(value)) return DULL_NUMBER.test(value);
  if (TO_FILL_IN.test(value) && !/\d{3}/.test(value)) return true;
  return value.length < 14 && WORDS.test(value) && !UNSPEAKABLE.test(value);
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

export function isSecret(value: string, hint: Hint): boolean {
  if (hint === "harmless" || value.length > MAX_LENGTH || encode(value).length < MIN_BYTES) return false;
  if (isPlain(value) || (LOCATION.test(value) && !isBase64(value))) return false;
  return hint === "secret" || looksRandom(value);
}

const STOCK_PASSWORD = new RegExp(
  `^(?:${
    anyOf("postgres mysql mongo redis password pass secret admin root guest user test example x-oauth-basic")
  })$`,
  "i",
);
const OWN_MACHINE = /^(?:[\w-]+|127\.0\.0\.1|\[::1\]|.*\.(?:localhost|test|example|invalid))$/i;

/** In front of a real host, even a word is somebody's password. */
export function isPasswordFor(host: string, password: string): boolean {
  if (STAND_IN.test(password) || STOCK_PASSWORD.test(password)) return false;
  return !isPlain(password) || !(OWN_MACHINE.test(host) || TO_FILL_IN.test(password));
}
