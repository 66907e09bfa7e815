import { parseEntityRef } from '@backstage/catalog-model';
import { coreApis, useApi } from '@backstage/frontend-plugin-api';
import { catalogApiRef } from '@backstage/plugin-catalog-react';
import { useEffect, useState } from 'react';
import { switchUser } from './demoUser';
import styles from './UserSwitcher.module.css';

/** Lets a visitor of the demo become any User in the catalog. */
export function UserSwitcher() {
  const identity = useApi(coreApis.identity);
  const catalog = useApi(catalogApiRef);
  const [current, setCurrent] = useState<string>();
  const [known, setKnown] = useState<string[]>([]);

  useEffect(() => {
    identity
      .getBackstageIdentity()
      .then(({ userEntityRef }) =>
        setCurrent(parseEntityRef(userEntityRef).name),
      );
    catalog
      .getEntities({
        filter: { kind: 'User', 'metadata.namespace': 'default' },
        fields: ['metadata.name'],
      })
      .then(
        ({ items }) => setKnown(items.map(user => user.metadata.name)),
        // The switcher then offers only the current user.
        () => setKnown([]),
      );
  }, [identity, catalog]);

  if (!current) return null;
  return (
    <label className={styles.switcher}>
      Signed in as
      <select
        value={current}
        onChange={event => switchUser(event.target.value)}
      >
        {[...new Set([current, ...known])].sort().map(name => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </label>
  );
}
