// Timing, summing up and printing.

/** By nearest rank. Not a number when there are no values. */
export function percentile(values, percent) {
  return values.toSorted((a, b) => a - b)[Math.ceil((values.length * percent) / 100) - 1] ?? NaN;
}

export const median = (values) => percentile(values, 50);

export async function timed(action) {
  const start = performance.now();
  const result = await action();
  return { ms: performance.now() - start, result };
}

/** The items in an order that moves on each round, so that none always goes first. */
export const inTurn = (items, round) => items.map((_, index) => items[(index + round) % items.length]);

function format(cell) {
  if (typeof cell === "string") return cell;
  if (!Number.isFinite(cell)) return "-";
  return cell.toLocaleString("en", cell >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

/** Prints rows of text and numbers, with the first column as their labels. */
export function printTable(rows) {
  const cells = rows.map((row) => row.map(format));
  const widths = cells[0].map((_, column) => Math.max(...cells.map((row) => row[column].length)));
  for (const [label, ...rest] of cells) {
    console.log([label.padEnd(widths[0]), ...rest.map((cell, index) => cell.padStart(widths[index + 1]))].join("  "));
  }
  console.log();
}
