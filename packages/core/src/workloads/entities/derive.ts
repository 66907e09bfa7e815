import type { Entity } from '@backstage/catalog-model';
import { mergeTraits } from '../components/mergeTraits';
import { effectiveOwner } from '../components/precedence';
import type { Claim } from '../model';
import { kindOfRef, splitRef } from '../names';

/** The Component or Resource that admitted claims describe, before the cluster's facts are added. */
export function deriveComponent(claims: Claim[], owner: string): Entity {
  const traits = mergeTraits(claims);
  const { title, description, tags, links, annotations } = traits;
  const { system, subcomponentOf, dependsOn, providesApis, consumesApis } =
    traits;
  const isResource = kindOfRef(claims[0].entityRef) === 'resource';
  return {
    apiVersion: 'backstage.io/v1alpha1',
    kind: isResource ? 'Resource' : 'Component',
    metadata: {
      ...splitRef(claims[0].entityRef),
      title,
      description,
      tags,
      links,
      annotations,
    },
    spec: {
      type: traits.type ?? 'service',
      lifecycle: traits.lifecycle ?? (isResource ? undefined : 'production'),
      owner,
      system,
      subcomponentOf,
      dependsOn,
      providesApis,
      consumesApis,
    },
  };
}

/** A Component with only a name and an owner, which shows guests while the owner has no workloads. */
export function bareComponent(guests: Claim[]): Entity | undefined {
  const guest = guests.find(it => it.isAlone);
  if (!guest?.host) return undefined;
  const owner = guest.host;
  const defaults = { owner, type: guest.instance && guest.defaults.type };
  const bare = { ...guest, own: {}, inherited: {}, defaults };
  return deriveComponent([bare], owner);
}

/** The System that a claim brings along, if any. */
export function deriveSystem(claim: Claim): Entity | undefined {
  if (!claim.generatedSystem) return undefined;
  const { ref, type, domain } = claim.generatedSystem;
  return {
    apiVersion: 'backstage.io/v1alpha1',
    kind: 'System',
    metadata: splitRef(ref),
    spec: {
      owner: claim.inherited.owner ?? effectiveOwner(claim),
      type,
      domain,
    },
  };
}
