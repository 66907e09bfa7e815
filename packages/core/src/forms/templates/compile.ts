import { Execution } from './Execution';
import { BUILT_INS } from './library';
import { Budget } from './limits';
import type { Literal, Notes, Template, TemplateCall } from './model';
import { parse, type Parsed } from './syntax/parse';
import type { CallSite } from './syntax/PipelineParser';
import type { Expression } from './syntax/tree';
import { errorAt, Fault } from './TemplateError';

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

export function parseAndCheck(source: string, notes: Notes): Parsed {
  const parsed = parse(source);
  for (const site of parsed.sites) {
    const reason = whyUncallable(site, notes);
    if (reason)
      throw errorAt(source, site.call.at, new Fault(reason, 'syntax'));
  }
  return parsed;
}

export const callsOf = ({ sites }: Parsed): TemplateCall[] =>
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
