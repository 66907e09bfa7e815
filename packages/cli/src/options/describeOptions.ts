import type { Option, OptionTable } from './Option';

const WIDTH = 80;
const COLUMN = 31;

/** A line of `--help`: a term, and beside it its meaning, wrapped. */
export function helpRow(term: string, meaning: string): string {
  const wrap = new RegExp(`\\S.{0,${WIDTH - COLUMN - 1}}(?=\\s|$)|\\S+`, 'g');
  const indent = `\n${' '.repeat(COLUMN)}`;
  const head = `  ${term}`;
  const lead = head.length < COLUMN - 1 ? head.padEnd(COLUMN) : head + indent;
  return lead + meaning.match(wrap)?.join(indent);
}

function describe(name: string, option: Option): string {
  const value =
    option.choices?.join('|') ??
    option.value ??
    (option.type === 'map' ? 'KEY=VALUE' : undefined);
  const short = option.short ? `-${option.short}, ` : '';
  const repeats = option.type === 'array' || option.type === 'map';
  return helpRow(
    `${short}--${name}${value ? ` ${value}` : ''}`,
    `${option.help}${repeats ? ' (repeatable)' : ''}`,
  );
}

export function describeOptions(heading: string, table: OptionTable): string {
  const rows = Object.entries(table).map(([name, option]) =>
    describe(name, option),
  );
  return `${heading}:\n${rows.join('\n')}\n`;
}
