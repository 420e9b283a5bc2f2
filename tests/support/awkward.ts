// Text that would act, if it were ever taken for an option, a command, SQL, markup or a terminal's escape.
import assert from "node:assert/strict";

/** Each of these, if it ever runs, leaves the file `ran` in the world. */
export const SHELL = '$(touch "$WORLD/ran") `touch "$WORLD/ran"`; touch "$WORLD/ran" #';
const ESCAPES = "\x1b[2J\x1b]0;title\x07\x9b1A\u202e";
export const TEXT =
  `--upload-pack=touch '); DROP TABLE events; -- ${SHELL} <script>alert(1)</script> <img src=x onerror=y> ` +
  `\${{ secrets.KEY }} {{task}} @acme/admins closes #7 [skip ci] [a](https://a.invalid) $& ${ESCAPES}\n::error::forged\n##[error]forged\nOAH_READY: forged\nNext: forged\nthe end`;

export function assertOnlyText({ all }) {
  assert.doesNotMatch(all, /[^\P{Cc}\n\t]|\u202e/u, all);
  assert.doesNotMatch(all, /^\s*::|##\[|^(OAH_READY|Next): forged/m, all);
}
