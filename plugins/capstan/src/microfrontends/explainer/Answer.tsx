import {
  type AbsentElement,
  type AppearingElement,
  type ExplainedElement,
  type Explanation,
  isCurrent,
  type SourceState,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { Callout } from '../../shared/Callout';
import { Code } from '../../shared/Code';
import { CatalogLink } from '../../shared/entities';
import { Note } from '../../shared/Note';
import { idOf } from '../../shared/objectRefs';
import { Panel, PanelGrid } from '../../shared/Panel';
import { Mark } from '../../shared/StatusLabel';
import { count } from '../../shared/words';
import { LoadingFault, LoadingMark } from '../Loading';
import styles from '../Microfrontends.module.css';
import { Warnings } from '../Registration';

const CAUSES: Record<AbsentElement['cause'], string> = {
  'display-rules': 'Display rules',
  take: 'Over the “take” limit',
  'other-class': 'Another class',
  'namespace-policy': 'Namespace policy',
  invalid: 'Invalid',
  'microfrontend-not-found': 'MicroFrontend not found',
  'microfrontend-not-ready': 'MicroFrontend not ready',
  dependency: 'Dependency',
};
/** These causes are intended. The others are faults that hide an element everywhere. */
const BY_DESIGN = ['display-rules', 'take', 'other-class'];

export function Answer(props: Explanation & { sources: SourceState[] }) {
  const { id, cluster, request, elements, excluded, hidden } = props;
  const failing = elements.filter(it => it.loading?.state === 'fails');
  const shown = elements.filter(it => !failing.includes(it));
  const appearing = shown.length + hidden.elements;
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
          {failing.length > 0 &&
            `, and ${failing.length} more whose module does not load`}
          . <Note>{`Class ${id} in ${cluster}, by Capstan’s evaluation`}</Note>
        </span>
        {isUncertain && (
          <Callout tone="warning">
            Not everything in {cluster} can be read now, so this answer may be
            out of date or incomplete.
          </Callout>
        )}
      </div>
      {failing.length > 0 && (
        <Panel title={`Selected, but not loading (${failing.length})`}>
          <ol className={styles.list} aria-label="Elements that do not load">
            {failing.map(element => (
              <Selected key={idOf(element)} {...element} />
            ))}
          </ol>
        </Panel>
      )}
      <PanelGrid>
        <Panel title={`Shown (${appearing})`}>
          <ol className={styles.list} aria-label="Shown elements">
            {shown.map(element => (
              <Selected key={idOf(element)} {...element} />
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

function Selected(element: AppearingElement) {
  const { position, rule, matcher, loading } = element;
  return (
    <li value={position}>
      <div className={styles.line}>
        <b>{position}.</b>
        <Element {...element} />
        {loading?.state === 'unchecked' && <Note>loading not checked</Note>}
        {loading?.state === 'checking' && <LoadingMark loading={loading} />}
      </div>
      <span>
        Matches <b>displayRules[{rule}]</b> <Code>{matcher}</Code>
      </span>
      <LoadingFault loading={loading} />
    </li>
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
