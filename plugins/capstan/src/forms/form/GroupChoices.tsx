import { useApi } from '@backstage/frontend-plugin-api';
import { catalogApiRef } from '@backstage/plugin-catalog-react';
import { Flex } from '@backstage/ui';
import { useEffect, useState } from 'react';
import { SmallButton } from '../../shared/controls';
import { Note } from '../../shared/Note';
import styles from './Form.module.css';

const MAX_GROUPS = 5_000;
const MAX_OFFERED = 6;

/** Only those of the default namespace, since the value may become a label. */
function useGroupNames(): string[] {
  const catalog = useApi(catalogApiRef);
  const [names, setNames] = useState<string[]>([]);
  useEffect(() => {
    catalog
      .getEntities({
        filter: { kind: 'group', 'metadata.namespace': 'default' },
        fields: ['metadata.name'],
        limit: MAX_GROUPS,
      })
      .then(
        ({ items }) => setNames(items.map(it => it.metadata.name).sort()),
        // The field still takes text, and the server checks it.
        () => {},
      );
  }, [catalog]);
  return names;
}

/** The catalog's groups that hold what has been typed. A list that drops down would cover the field's messages. */
export function GroupChoices(props: {
  text: string;
  onChoose(name: string): void;
}) {
  const names = useGroupNames();
  const wanted = props.text.trim().toLowerCase();
  const alike = names.filter(name => name.toLowerCase().includes(wanted));
  if (alike.length === 0 || names.includes(props.text)) return null;
  const rest = alike.length - MAX_OFFERED;
  return (
    <Flex
      role="group"
      aria-label="Groups in the catalog"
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
