import { Execution } from './Execution';
import { BUILT_INS } from './library';
import { Budget, TEMPLATE_LIMITS } from './limits';
import type {
  Literal,
  Note,
  NoteDefinition,
  NoteProblem,
  Notes,
  Template,
  TemplateCall,
} from './model';
import { parse, type Parsed } from './syntax/parse';
import { KEYWORDS, type CallSite } from './syntax/PipelineParser';
import type { Expression } from './syntax/tree';
import { errorAt, Fault, TemplateError } from './TemplateError';

export const isTemplate = (text: string): boolean => text.includes('{{');

const argumentsOf = ({ call, piped }: CallSite) =>
  piped ? [...call.args, piped] : call.args;

function literalOf(expression: Expression): Literal | undefined {
  if (expression.type === 'group') {
    const { first, stages } = expression.pipeline;
    return stages.length === 0 ? literalOf(first) : undefined;
  }
  if (expression.type !== 'constant') return undefined;
  const { value } = expression;
  return typeof value === 'bigint' ? Number(value) : value;
}

function whyUncallable(site: CallSite, notes: Notes): string | undefined {
  const { name } = site.call;
  const count = argumentsOf(site).length;
  if (notes.has(name))
    return count > 0 ? `the note ${name} takes no arguments` : undefined;
  const builtIn = BUILT_INS.get(name);
  if (!builtIn) {
    const alike = [...BUILT_INS.keys()].find(known =>
      [name, `to${name}`].some(
        guess => guess.toLowerCase() === known.toLowerCase(),
      ),
    );
    return `there is no function or note named ${name}${alike ? `; did you mean ${alike}?` : ''}`;
  }
  if (count >= builtIn.least && count <= builtIn.most) return undefined;
  const given = `${count} argument${count === 1 ? '' : 's'}`;
  return `${name} is given ${given}${site.piped ? ', counting the piped one' : ''}; write ${builtIn.usage}`;
}

function parseAndCheck(source: string, notes: Notes): Parsed {
  const parsed = parse(source);
  for (const site of parsed.sites) {
    const reason = whyUncallable(site, notes);
    if (reason)
      throw errorAt(source, site.call.at, new Fault(reason, 'syntax'));
  }
  return parsed;
}

const callsOf = ({ sites }: Parsed): TemplateCall[] =>
  sites.map(site => ({
    name: site.call.name,
    args: argumentsOf(site).map(literalOf),
  }));

/** Throws a `TemplateError`, also for an unknown function or a wrong number of arguments. */
export function compileTemplate(
  source: string,
  notes: Notes = new Map(),
): Template {
  const parsed = parseAndCheck(source, notes);
  return {
    calls: callsOf(parsed),
    render(data, options = {}) {
      const { budget = new Budget(), missingKey = 'empty' } = options;
      const resource = options.resource ?? data;
      const context = { notes, budget, missingKey, resource };
      return new Execution(parsed, context).render(data);
    },
  };
}

const NAME = /^[\p{L}_][\p{L}\p{Nd}_]*$/u;
const FAULTY: Note = { calls: [] };

function whyNotNamed(name: string, notes: Notes): string | undefined {
  if (!NAME.test(name))
    return `${JSON.stringify(name)} cannot be called; use letters, digits and _, and start with a letter`;
  if (KEYWORDS.has(name)) return `${name} is a keyword of templates`;
  return notes.has(name) ? `the note ${name} is defined twice` : undefined;
}

/** Finds the notes whose calls never end or go too deep, and the notes that cause it. */
function findEndlessCalls(notes: Notes) {
  const { noteDepth } = TEMPLATE_LIMITS;
  const runaways = new Set(notes.keys());
  const nextOf = (name: string) =>
    notes.get(name)?.calls.find(call => runaways.has(call.name))?.name;
  for (let depth = 0; depth < noteDepth; depth++) {
    const settled = [...runaways].filter(name => !nextOf(name));
    settled.forEach(name => runaways.delete(name));
  }

  const blamed = new Map<string, string>();
  const seen = new Set<string>();
  for (const start of runaways) {
    const path: string[] = [];
    let name: string | undefined = start;
    for (; name && !seen.has(name); name = nextOf(name)) {
      seen.add(name);
      path.push(name);
    }
    if (!name) {
      blamed.set(
        path[path.length - 1],
        `notes call each other deeper than the limit of ${noteDepth}`,
      );
    } else if (path.includes(name)) {
      const cycle = [...path.slice(path.indexOf(name)), name].join(' → ');
      blamed.set(name, `the note ${name} calls itself: ${cycle}`);
    }
  }
  return { runaways, blamed };
}

/** A faulty note stays callable, so that its problem is reported once. */
export function defineNotes(definitions: readonly NoteDefinition[]) {
  const notes = new Map<string, Note>();
  const indexes = new Map<string, number>();
  const problems: NoteProblem[] = [];
  const warnings: NoteProblem[] = [];

  definitions.forEach(({ name, shadow }, index) => {
    const refusal = whyNotNamed(name, notes);
    if (refusal) {
      problems.push({ index, key: 'name', message: refusal });
      return;
    }
    notes.set(name, FAULTY);
    indexes.set(name, index);
    if (BUILT_INS.has(name) && !shadow) {
      const message = `the note ${name} shadows the built-in of that name; rename it, or set shadow: true`;
      warnings.push({ index, key: 'name', message });
    }
  });

  for (const [name, index] of indexes) {
    try {
      const parsed = parseAndCheck(definitions[index].expression, notes);
      notes.set(name, { parsed, calls: callsOf(parsed) });
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error;
      problems.push({ index, key: 'expression', message: error.message });
    }
  }

  const { runaways, blamed } = findEndlessCalls(notes);
  for (const [name, index] of indexes) {
    if (runaways.has(name)) notes.set(name, FAULTY);
    const message = blamed.get(name);
    if (message) problems.push({ index, key: 'expression', message });
  }
  problems.sort((a, b) => a.index - b.index);
  return { notes, problems, warnings };
}
