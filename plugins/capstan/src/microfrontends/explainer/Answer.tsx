import {
  type AbsentElement,
  type ExplainedElement,
  type Explanation,
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Code } from '../../shared/Code';
import { CatalogLink, Mark } from '../../shared/labels';
import { Note } from '../../shared/Note';
import { Panel, PanelGrid } from '../../shared/Panel';
import { count } from '../../shared/words';
import styles from '../Microfrontends.module.css';
import { idOf } from '../parts';
import { Warnings } from '../Status';

const CAUSES: Record<AbsentElement['cause'], string> = {
  'display-rules': 'Display rules',
  take: 'Beyond take',
  'other-class': 'Another class',
  'namespace-policy': 'Namespace policy',
  invalid: 'Invalid',
  'microfrontend-not-found': 'MicroFrontend not found',
  'microfrontend-not-ready': 'MicroFrontend not ready',
  dependency: 'Dependency',
};
/** These exclude an element from this answer, and the others from every answer. */
const BY_DESIGN = ['display-rules', 'take', 'other-class'];

export function Answer(props: Explanation & { sources: SourceState[] }) {
  const { id, cluster, request, elements, excluded, hidden } = props;
  const appearing = elements.length + hidden.elements;
  const absent = props.totalExcluded + hidden.excluded;
  const isUncertain = props.sources.some(
    source => source.cluster === cluster && !isCurrent(source),
  );
  return (
    <>
      <div role="status" className={styles.stack}>
        <span>
          {count(appearing, 'element')} in the area <Code>{request.area}</Code>{' '}
          at <Code>{request.path}</Code>, for a user with{' '}
          {request.roles.length > 0
            ? `the roles ${request.roles.join(', ')}`
            : 'no roles'}
          . <Note>{`Class ${id} in ${cluster}, by Capstan’s evaluation`}</Note>
        </span>
        {isUncertain && (
          <Warnings
            lines={[
              `Not everything in ${cluster} can be read now, so this answer may be out of date or incomplete.`,
            ]}
          />
        )}
      </div>
      <PanelGrid>
        <Panel title={`Shown (${appearing})`}>
          <ol className={styles.list} aria-label="Shown elements">
            {elements.map(element => (
              <li key={idOf(element)} value={element.position}>
                <div className={styles.line}>
                  <b>{element.position}.</b>
                  <Element {...element} />
                </div>
                <span>
                  Matches <b>displayRules[{element.rule}]</b>{' '}
                  <Code>{element.matcher}</Code>
                </span>
              </li>
            ))}
            <Remainder total={appearing} hidden={hidden.elements} />
          </ol>
        </Panel>
        <Panel title={`Excluded (${absent})`}>
          <ul className={styles.list} aria-label="Excluded elements">
            {excluded.map(element => (
              <Excluded key={idOf(element)} {...element} />
            ))}
            <Remainder total={absent} hidden={hidden.excluded} />
          </ul>
        </Panel>
      </PanelGrid>
    </>
  );
}

function Element(element: ExplainedElement) {
  return (
    <>
      <Code>{`<${element.element}>`}</Code>
      <CatalogLink entityRef={element.entityRef}>{idOf(element)}</CatalogLink>
      <Note>priority {element.priority}</Note>
    </>
  );
}

function Excluded(element: AbsentElement) {
  const { cause, message, misses } = element;
  return (
    <li>
      <div className={styles.line}>
        <Element {...element} />
        {misses.length === 0 && (
          <Mark
            tone={BY_DESIGN.includes(cause) ? 'neutral' : 'danger'}
            label={CAUSES[cause] ?? cause}
          />
        )}
      </div>
      {misses.length === 0 && message}
      {misses.map(miss => (
        <div key={miss.at}>
          Fails <b>{miss.at}</b> <Code>{miss.matcher}</Code>: {miss.message}
        </div>
      ))}
      <Warnings lines={element.warnings} />
    </li>
  );
}

function Remainder({ total, hidden }: { total: number; hidden: number }) {
  if (total === 0) return <li>None</li>;
  if (hidden === 0) return null;
  return (
    <li>
      <Note>{count(hidden, 'element')} that you may not read</Note>
    </li>
  );
}
