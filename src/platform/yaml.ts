import { parseDocument } from "yaml";

/** The value of a YAML text, or undefined if it is broken. Each option keeps the time in step with the text's size. */
export function yamlValue(text: string, schema?: "failsafe"): unknown {
  try {
    const options = { logLevel: "error", uniqueKeys: false, stringKeys: true, prettyErrors: false } as const;
    const document = parseDocument(text, { ...options, ...schema && { schema } });
    return document.errors.length === 0 ? document.toJS() : undefined;
  } catch {
    // An alias of nothing, as a glob such as *.py is read.
    return undefined;
  }
}
