import assert from "node:assert/strict";
import * as v from "valibot";
import { answerSchema } from "../../src/engines/answer.ts";
import { answerSchemas } from "../support/answer_schemas.ts";
import { assertStrict } from "../support/strict_schema.ts";

Deno.test("every answer schema in the source meets the strict-mode rules", async () => {
  const schemas = await answerSchemas();
  assert.ok(schemas.planSchema && schemas.reviewSchema, Object.keys(schemas).join());
  for (const [name, schema] of Object.entries(schemas)) {
    assert.equal(schema.type, "object", name);
    assertStrict(schema, name);
  }
});

Deno.test("what strict mode cannot express is caught", () => {
  for (const field of [v.record(v.string(), v.string()), v.unknown()]) {
    assert.throws(() => assertStrict(answerSchema(v.object({ field }))), /field/);
  }
});
