import { once } from "../platform/memo.ts";
import {
  blank,
  type Definition,
  lineFinder,
  type Linker,
  type Project,
  sightings,
  type SourceFacts,
} from "./languages/facts.ts";
import { extensionOf } from "./languages/paths.ts";

/** The schema is dropped, since most queries leave it out. */
const OBJECT = String.raw`(?:[\\"\`[]*\w+[\\"\`\]]*\.)?[\\"\`[]*(?<name>[a-z_]\w*)`;
const DEFINITION = new RegExp(
  String
    .raw`\b(?:create|alter|drop)\s+(?:(?:or|replace|alter|temp|temporary|unlogged|materialized|virtual|foreign)\s+){0,8}` +
    String
      .raw`(?<kind>table|view|function|procedure|trigger|type|sequence)\s+(?:if\s+(?:not\s+)?exists\s+)?(?:only\s+)?${OBJECT}`,
  "gi",
);
/** An index, a policy, a trigger or a grant changes what its table does. */
const ATTACHMENT = new RegExp(
  String
    .raw`\b(?:(?:create|alter|drop)\s+(?:unique\s+)?(?:index|policy|trigger)|grant|revoke)\b[^;]{0,300}?\bon\s+(?:(?<kind>table|function|procedure|sequence)\s+)?${OBJECT}`,
  "gi",
);
const USE = new RegExp(
  String
    .raw`\b(?:from|join|into|update|table|references|truncate|call|exec|select)\s+(?:only\s+)?${OBJECT}\b(?!\s+import\b)`,
  "gi",
);
/** A function that is called, or a type that is cast to. */
const CALL = /\b(?=\w+\(|(?<=::))(?<name>[a-z_]\w*)/gi;
/** Prose says "from users" too, so outside SQL files a use counts only inside what reads as a statement. */
const STATEMENT =
  /\b(?:select\s[^;]{0,500}?\bfrom\s|select\s+\w+\(|insert\s+(?:\w+\s+){0,2}into\s|delete\s+from\s|update\s+\S+\s+set\s|(?:alter|drop|truncate)\s+table\s|call\s+\w+\()[^;]{0,500}/gi;
/** Query builders and object mappers take the name as a string. */
const MAPPED =
  /(?:\.from|\.rpc|\.into|[tT]able|knex|From|Into|__tablename__|db_table|[tT]able_?[nN]ame)\s*[(=:]\s*(?:name\s*=\s*)?["'](?<name>\w+)["']/g;
/** One cheap pass spares most files the others. */
const HINT = /select\s|insert\s|delete\s+from|update\s|call\s|table|\.from\(|\.rpc\(|into\(|from\(|knex/i;

export const isSql = (path: string): boolean => /^(p?sql|pgsql|ddl)$/.test(extensionOf(path));
export const sqlCode = (text: string): string =>
  text.replace(/'[^'\n]*'|(--.*|\/\*[^]*?(?:\*\/|$))/g, (all, comment) => comment ? blank(all) : all);

const namesIn = (text: string, pattern: RegExp, offset = 0) =>
  [...text.matchAll(pattern)].map(({ 0: all, groups, index }): [string, number] => [
    groups!.name!.toLowerCase(),
    offset + index + all.length - 1,
  ]);

export function outlineSql(text: string): Definition[] {
  const code = sqlCode(text);
  const lineAt = lineFinder(code);
  return [...code.matchAll(DEFINITION), ...code.matchAll(ATTACHMENT)].sort((a, b) => a.index - b.index)
    .map(({ groups, index }) => ({
      kind: groups!.kind?.toLowerCase() ?? "table",
      name: groups!.name!.toLowerCase(),
      line: lineAt(index),
      depth: 0,
    }));
}

export function readSql(text: string): SourceFacts {
  const code = sqlCode(text);
  const used = [DEFINITION, ATTACHMENT, USE, CALL].flatMap((pattern) => namesIn(code, pattern));
  const declares = [...new Set(outlineSql(text).map(({ kind, name }) => `${kind} ${name}`))];
  return { objects: sightings(code, used), offers: { declares } };
}

export function readEmbeddedSql(text: string): SourceFacts {
  if (!HINT.test(text)) return {};
  const used = [...text.matchAll(STATEMENT)].flatMap(({ 0: statement, index }) =>
    namesIn(statement, USE, index)
  );
  return { objects: sightings(text, [...used, ...namesIn(text, MAPPED)]) };
}

/** A file that defines an object links to itself too, so that the object can be found by name. */
export function linkSql({ paths, offers }: Project): Linker {
  const definers = once(() =>
    Map.groupBy(
      paths.filter(isSql).flatMap((to) => (offers(to).declares ?? []).map((object) => ({ object, to }))),
      ({ object }) => object.split(" ")[1],
    )
  );
  return (_path, { objects = [] }) =>
    objects.flatMap(([name, line]) =>
      (definers().get(name) ?? []).map(({ object, to }) => (
        { kind: "sql", verb: `uses the ${object} of`, object, to, line }
      ))
    );
}
