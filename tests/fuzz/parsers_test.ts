import assert from "node:assert/strict";
import { forAll, refusalOf } from "../support/unit.ts";
import { brokenFrom, textOf } from "./cases.ts";
import { PARSERS } from "./parsers.ts";

/** Whole inputs that no damage to a sample is likely to give. */
const BARE = ["", "null", "0", '""', "[]", "[null]", "{}"];

for (const [name, { read, samples }] of Object.entries(PARSERS)) {
  Deno.test(`${name}: the samples are read, and broken input is read or refused with a code`, async () => {
    for (const sample of samples) assert.equal(await refusalOf(() => read(textOf(sample))), null);
    for (const text of BARE) await refusalOf(() => read(text));
    await forAll(40, brokenFrom(samples), (text) => refusalOf(() => read(text)));
  });
}
