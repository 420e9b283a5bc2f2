import assert from "node:assert/strict";

/** OpenAI's strict mode, which is narrower than what Claude Code takes. */
export function assertStrict(schema, at = "the schema") {
  for (const key of ["$schema", "default", "oneOf", "allOf", "not", "if", "propertyNames"]) {
    assert.ok(!(key in schema), `${at} has ${key}`);
  }
  assert.ok(schema.type ?? schema.anyOf, `${at} has no type`);
  if (schema.type === "object") {
    assert.equal(schema.additionalProperties, false, at);
    assert.deepEqual(schema.required.toSorted(), Object.keys(schema.properties).sort(), at);
  }
  for (const [key, each] of Object.entries(schema.properties ?? {})) assertStrict(each, `${at}.${key}`);
  for (const each of schema.anyOf ?? []) assertStrict(each, at);
  if (schema.type === "array") assertStrict(schema.items, `${at}[]`);
}

/** A value that a schema allows, with every field and one item in each list. */
export function exampleOf(schema) {
  if (schema.anyOf) return exampleOf(schema.anyOf[0]);
  if (schema.enum) return schema.enum[0];
  switch ([schema.type].flat()[0]) {
    case "object":
      return Object.fromEntries(
        Object.entries(schema.properties).map(([key, each]) => [key, exampleOf(each)]),
      );
    case "array":
      return Array.from({ length: schema.minItems || 1 }, () => exampleOf(schema.items));
    case "string":
      return "한글 text";
    case "boolean":
      return true;
    case "null":
      return null;
    default:
      return schema.maximum ?? schema.minimum ?? 1;
  }
}
