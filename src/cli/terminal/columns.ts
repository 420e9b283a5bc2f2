/** Lines up the cells of each column. */
export function inColumns(rows: string[][], indent = ""): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, column) => widths[column] = Math.max(widths[column] ?? 0, cell.length));
  }
  return rows.map((row) =>
    indent + row.map((cell, column) => cell.padEnd(widths[column]!)).join("  ").trimEnd()
  );
}
