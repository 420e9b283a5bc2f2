/** Lines up the cells of each column. */
export function inColumns(rows: string[][], indent = ""): string[] {
  const widthOf = (column: number) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    indent + row.map((cell, column) => cell.padEnd(widthOf(column))).join("  ").trimEnd()
  );
}
