import { NAMING } from '../children/expand';
import {
  DNS_LABEL,
  DNS_SUBDOMAIN,
  SERVICE_NAME,
  type NameRule,
} from '../names';
import type { Target } from '../Target';

const AROUND_NAME = /^([^{]*)\{\{ *\$?\.metadata\.name *\}\}([^{]*)$/;

/** What a resource's name must be, so that the Services that it always has can be named after it. */
export function nameRuleOf({ definition, wholeKind }: Target): NameRule {
  if (wholeKind) return shortened(DNS_SUBDOMAIN, wholeKind.maxNameLength);
  const { onCreate, onReconcile } = definition.entry.operatorBox ?? {};
  const affixes = [onCreate, onReconcile]
    .flatMap(phase => phase?.services ?? [])
    .filter(({ when, or, forEach }) => !when?.length && !or?.length && !forEach)
    .flatMap(({ name }) => {
      if (!name) return { before: '', after: `-${NAMING.services.suffix}` };
      const [, before, after] = AROUND_NAME.exec(name.source) ?? [];
      return before === undefined ? [] : { before, after };
    });
  if (affixes.length === 0) return DNS_SUBDOMAIN;

  const room =
    63 - Math.max(...affixes.map(it => it.before.length + it.after.length));
  const rule = affixes.some(it => !it.before) ? SERVICE_NAME : DNS_LABEL;
  return shortened(rule, room);
}

function shortened(rule: NameRule, room: number): NameRule {
  return {
    test: text => text.length <= room && rule.test(text),
    expected: rule.expected.replace(/\d+/, `${room}`),
  };
}
