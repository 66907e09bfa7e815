import { callsOf, parseAndCheck } from './compile';
import { BUILT_INS } from './library';
import { TEMPLATE_LIMITS } from './limits';
import type { Note, NoteDefinition, NoteProblem, Notes } from './model';
import { KEYWORDS } from './syntax/PipelineParser';
import { TemplateError } from './TemplateError';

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
export function defineNotes(definitions: readonly NoteDefinition[]): {
  notes: Notes;
  problems: NoteProblem[];
  warnings: NoteProblem[];
} {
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
