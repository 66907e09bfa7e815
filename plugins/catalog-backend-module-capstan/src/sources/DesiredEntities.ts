import type { DesiredEntity } from '@capstan-gitops/backstage-plugin-capstan-node';
import type { LedgerRecord, Tables } from '../store/tables';
import type { MergedEntity } from '../writer/EntityWriter';
import type { Answer, RunningSource } from './RunningSource';

type Answers = [id: string, answer: Answer][];

/** The first entity that is no fallback wins, and gains the facts of all sources. */
function merge(answers: Answers): MergedEntity | undefined {
  const wanted = answers.filter(
    (it): it is [string, DesiredEntity] => typeof it[1] === 'object',
  );
  if (wanted.length === 0) return undefined;
  const offers = wanted.filter(([, it]) => it.entity);
  const [source, best] =
    offers.find(([, it]) => !it.isFallback) ?? offers[0] ?? [];
  const facts = wanted
    .filter(([, it]) => it.facts !== undefined)
    .map(([id, it]) => [id, it.facts]);
  return {
    entity: best?.entity,
    source,
    facts: facts.length > 0 ? Object.fromEntries(facts) : undefined,
  };
}

/** Whether a source that is failing provided the recorded entity, or may have. */
function isOfFailedSource(record: LedgerRecord, answers: Answers): boolean {
  const failed = answers.flatMap(([id, it]) => (it === 'failed' ? id : []));
  if (record.source !== undefined)
    return failed.some(id => id === record.source);
  // A record of an earlier release names no source. It is one of those with facts, if any has.
  const withFacts = Object.keys(record.facts ?? {});
  return withFacts.length > 0
    ? failed.some(id => withFacts.includes(id))
    : !merge(answers)?.entity;
}

/**
 * Joins the answers of all sources. The ledger answers for a source that is
 * failing: its entities stay as they are, and its facts stay on others' entities.
 */
export class DesiredEntities {
  /** @param sources - In order of precedence. */
  constructor(
    private readonly sources: Pick<RunningSource, 'id' | 'answer'>[],
    private readonly ledger: Pick<Tables['ledger'], 'get'>,
  ) {}

  /** Ignores the sources that are failing. Use `resolve` before writing. */
  get(entityRef: string): MergedEntity | undefined {
    return merge(this.#ask(entityRef));
  }

  /** What to write under each ref, or nothing to remove it. Undecided refs are left out. */
  async resolve(
    refs: string[],
  ): Promise<Map<string, MergedEntity | undefined>> {
    const resolved = new Map<string, MergedEntity | undefined>();
    for (const ref of refs) {
      const answers = this.#ask(ref);
      if (answers.some(([, answer]) => answer === 'undecided')) continue;
      const failed = answers.filter(([, answer]) => answer === 'failed');
      const record = failed.length > 0 && (await this.ledger.get(ref));
      if (record && record.revision) {
        if (isOfFailedSource(record, answers)) continue;
        for (const entry of failed) {
          const facts = record.facts?.[entry[0]];
          if (facts !== undefined) entry[1] = { facts };
        }
      }
      resolved.set(ref, merge(answers));
    }
    return resolved;
  }

  #ask(ref: string): Answers {
    return this.sources.map(source => [source.id, source.answer(ref)]);
  }
}
