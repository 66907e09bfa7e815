import { useApi } from '@backstage/frontend-plugin-api';
import { catalogApiRef } from '@backstage/plugin-catalog-react';
import { Flex } from '@backstage/ui';
import { useEffect, useState } from 'react';
import { SmallButton } from '../../shared/controls';
import { Note } from '../../shared/Note';
import styles from './Form.module.css';

const MAX_ENTITIES = 5_000;
const MAX_OFFERED = 6;
/** The owner changes with each keystroke. */
const PAUSE_MS = 300;

const TITLES = {
  group: 'Groups in the catalog',
  component: 'Components of the owner',
};

/** Only those of the default namespace, since the value may become a label. */
function useEntityNames(kind: string, owner?: string): string[] {
  const catalog = useApi(catalogApiRef);
  const [found, setFound] = useState<{ owner?: string; names: string[] }>();
  useEffect(() => {
    let isCurrent = true;
    const ask = () =>
      catalog
        .getEntities({
          filter: {
            kind,
            'metadata.namespace': 'default',
            ...(owner && {
              'relations.ownedBy': [owner, `group:default/${owner}`],
            }),
          },
          fields: ['metadata.name'],
          limit: MAX_ENTITIES,
        })
        .then(
          ({ items }) => {
            const names = items.map(it => it.metadata.name).sort();
            if (isCurrent) setFound({ owner, names });
          },
          // The field still takes text, and the server checks it.
          () => {},
        );
    const timer = setTimeout(ask, owner ? PAUSE_MS : 0);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [catalog, kind, owner]);
  return found && found.owner === owner ? found.names : [];
}

/** The catalog's names that hold what has been typed. A list that drops down would cover the field's messages. */
export function EntityChoices(props: {
  kind: keyof typeof TITLES;
  owner?: string;
  text: string;
  onChoose(name: string): void;
}) {
  const names = useEntityNames(props.kind, props.owner?.trim());
  const wanted = props.text.trim().toLowerCase();
  const alike = names.filter(name => name.toLowerCase().includes(wanted));
  if (alike.length === 0 || names.includes(props.text)) return null;
  const rest = alike.length - MAX_OFFERED;
  return (
    <Flex
      role="group"
      aria-label={TITLES[props.kind]}
      align="center"
      gap="2"
      mt="2"
      className={styles.choices}
    >
      {alike.slice(0, MAX_OFFERED).map(name => (
        <SmallButton key={name} onPress={() => props.onChoose(name)}>
          {name}
        </SmallButton>
      ))}
      {rest > 0 && <Note>Type to search {rest} more.</Note>}
    </Flex>
  );
}
