import type { WebComponentRow } from '@capstan-gitops/backstage-plugin-capstan-common';
import { Code } from '../shared/Code';
import { Fold } from '../shared/Fold';
import { Note } from '../shared/Note';
import { idOf } from '../shared/objectRefs';
import { listSome } from '../shared/words';
import styles from './Microfrontends.module.css';
import { Facts } from './parts';
import {
  ConditionList,
  Origin,
  Phase,
  StatusProblems,
  Warnings,
} from './Registration';

/** These start folded. A Pending one waits for its MicroFrontend, whose row gives the reason. */
const QUIET_PHASES = ['Ready', 'Pending'];

export function WebComponents({ rows }: { rows: WebComponentRow[] }) {
  return (
    <ul className={styles.plain} aria-label="Web components">
      {rows.map(row => (
        <li key={idOf(row)} className={styles.plain}>
          <Fold
            open={!QUIET_PHASES.includes(row.phase)}
            summary={<Summary {...row} />}
          >
            <Details {...row} />
          </Fold>
          <StatusProblems {...row} />
          <Warnings lines={row.warnings} />
        </li>
      ))}
    </ul>
  );
}

function Summary(row: WebComponentRow) {
  return (
    <>
      <Code>{`<${row.element}>`}</Code>
      <Phase {...row} />
      <Note>
        {row.areas.length > 0 && `in ${listSome(row.areas, 3)} · `}
        priority {row.priority}
      </Note>
    </>
  );
}

function Details(row: WebComponentRow) {
  return (
    <>
      <Origin {...row} />
      <ConditionList {...row} />
      <Facts
        facts={{
          WebComponent: idOf(row),
          MicroFrontend: row.microFrontend ?? 'None',
          'Display rules': (
            <div className={styles.plain}>
              {row.displayRules.map((rule, at) => (
                <div key={at}>
                  <Code>{rule}</Code>
                </div>
              ))}
              {row.displayRules.length === 0 && 'None, so it never appears'}
            </div>
          ),
        }}
      />
    </>
  );
}
