import { isTable, listOf, type Table, tableAt } from "../base/tree.ts";

const MAX_ENTRIES = 256;
const UNUSUAL =
  /nightly|beta|canary|pypy|graal|\bmin|lowest|oldest|msrv|\bdev\b|\bhead\b|jruby|truffle|experimental":true/i;

/** The entries of a job's matrix, with the ordinary ones first. `valueOf` resolves an expression. */
export function entriesOf(matrix: Table, valueOf: (value: unknown) => unknown = (value) => value): Table[] {
  const { include, exclude, ...axes } = matrix;
  const tables = (value: unknown) => listOf(valueOf(value)).filter(isTable).slice(0, MAX_ENTRIES);
  const isSame = (a: unknown, b: unknown) => JSON.stringify(a) === JSON.stringify(b);
  const product = Object.entries(axes).slice(0, 20).reduce<Table[]>(
    (entries, [key, values]) =>
      entries.flatMap((entry) =>
        listOf(valueOf(values)).slice(0, 32).map((value) => ({ ...entry, [key]: valueOf(value) }))
      )
        .slice(0, MAX_ENTRIES),
    [{}],
  ).filter((entry) =>
    !tables(exclude).some((not) => Object.keys(not).every((key) => isSame(not[key], entry[key])))
  );
  const original = Object.keys(axes).length > 0 ? product : [];
  const added = tables(include).filter((more) => {
    const fitting = original.filter((entry) =>
      Object.keys(more).every((key) => !(key in axes) || isSame(more[key], entry[key]))
    );
    for (const entry of fitting) Object.assign(entry, more);
    return fitting.length === 0;
  });
  const entries = [...original, ...added.map((entry) => tableAt(entry))];
  const usual = entries.filter((entry) => !UNUSUAL.test(JSON.stringify(entry)));
  return usual.length > 0 ? usual : entries.length > 0 ? entries : [{}];
}
