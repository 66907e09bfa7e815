import { Flex, ToggleButton, ToggleButtonGroup } from '@backstage/ui';
import type {
  InfrastructureResponse,
  InfrastructureTree,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import { useState } from 'react';
import { reads } from '../api/reads';
import { LiveContent } from '../live/LiveContent';
import { LiveIndicator } from '../live/LiveIndicator';
import { useLiveData } from '../live/useLiveData';
import { useEntityRef } from '../shared/entities';
import { Section } from '../shared/Section';
import { objectId } from './branches';
import { Shortfalls } from './Shortfalls';
import { TreePanel } from './TreePanel';
import { Troubles } from './Troubles';
import { troublesOf } from './troublesOf';
import { WithheldTroubles } from './TroubleSummary';
import { useSelection } from './useSelection';
import { withheldKey, WithheldPanel } from './Withheld';
import { summarize } from './words';

type Selection = ReturnType<typeof useSelection>;

export function InfrastructureTab() {
  const live = useLiveData(reads.infrastructure(useEntityRef()));
  const data = live.loaded?.data;
  const selection = useSelection(Boolean(data));
  const aside = (
    <Flex align="center" gap="3">
      <LiveIndicator live={live} />
      {Boolean(data?.trees.length) && <ViewSwitch {...selection} />}
    </Flex>
  );
  return (
    <Section
      title="Infrastructure"
      summary={data && summarize(data)}
      aside={aside}
    >
      {live.failure?.forbidden && <WithheldTroubles />}
      <LiveContent live={live} subject="infrastructure">
        {loaded => <Trees data={loaded} selection={selection} />}
      </LiveContent>
    </Section>
  );
}

function ViewSwitch({ isTable, setTable }: Selection) {
  return (
    <ToggleButtonGroup
      aria-label="View"
      selectionMode="single"
      disallowEmptySelection
      selectedKeys={[isTable ? 'table' : 'graph']}
      onSelectionChange={keys => setTable(keys.has('table'))}
    >
      <ToggleButton id="graph" size="small">
        Graph
      </ToggleButton>
      <ToggleButton id="table" size="small">
        Table
      </ToggleButton>
    </ToggleButtonGroup>
  );
}

/** The backend puts failing trees first. On an open page, each keeps its place. */
function useSteadyOrder(trees: InfrastructureTree[]): InfrastructureTree[] {
  const byId = new Map(trees.map(it => [objectId(it), it]));
  const [order, setOrder] = useState([...byId.keys()]);
  const all = [...new Set([...order, ...byId.keys()])];
  if (all.length > order.length) setOrder(all);
  return all.flatMap(id => byId.get(id) ?? []);
}

function Trees(props: { data: InfrastructureResponse; selection: Selection }) {
  const { data, selection } = props;
  const trees = useSteadyOrder(data.trees);
  return (
    <>
      <Troubles troubles={troublesOf(data)} onReveal={selection.reveal} />
      <Shortfalls {...data} />
      {trees.map(tree => {
        const root = objectId(tree);
        return (
          <TreePanel
            key={root}
            tree={tree}
            isTable={selection.isTable}
            selected={selection.selectedIn(root)}
            onSelect={id => selection.select(root, id)}
          />
        );
      })}
      {data.withheld.map(it => (
        <WithheldPanel key={withheldKey(it)} {...it} />
      ))}
    </>
  );
}
