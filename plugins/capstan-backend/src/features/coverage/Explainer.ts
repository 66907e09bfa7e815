import {
  ANNOTATION_LOCATION,
  stringifyEntityRef,
  type Entity,
} from '@backstage/catalog-model';
import {
  ANNOTATION_PLACEMENTS,
  type CoverageItem,
  type ObjectRef,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  describeObject,
  explainAbsence,
  explainName,
  explainNotRunning,
  explainOwner,
  explainUnknownOwner,
  lookupOf,
  objectKey,
  ownerOf,
  type Claim,
} from '@capstan-gitops/core';
import type { Row, Rows } from '../../ownership/OwnershipIndex';
import type { VisibleRow } from '../../ownership/Visibility';
import type { WorkloadIndex } from '../../workloads/WorkloadIndex';
import type { Registered } from './Registrations';
import type { Survey } from './survey';

type Explained = Omit<CoverageItem, 'status'>;
type Link = Row['entities'][number];

/** The file that defines an entity, unless it is made from the clusters. */
function fileOf(entity: Entity | undefined): string | undefined {
  const location = entity?.metadata.annotations?.[ANNOTATION_LOCATION];
  return location?.match(/^(?:url|file):(.+)/)?.[1];
}

/** Describes the items of one page for one caller, and names nothing that they may not see. */
export class Explainer {
  constructor(
    private readonly parts: {
      workloads: WorkloadIndex;
      rows: Rows['rows'];
      survey: Survey;
      services: Registered;
      view(row: Row): VisibleRow | undefined;
      /** The owners that the catalog has. */
      known: Set<string>;
      isCertain: boolean;
    },
  ) {}

  placed({ row: { object }, entity }: VisibleRow): Explained {
    const message = entity
      ? this.#whyPlaced(object, entity)
      : 'It is part of a component that you may not read.';
    const entityRef = entity?.ref;
    return { reason: 'placed', object, entityRef, message, fixes: [] };
  }

  /**
   * A workload's entity, if its owner is unknown. Where only owners may read, nobody
   * may read that entity, so the workload's team is told of an owner that it gave.
   */
  ownerlessLink({ row, entity }: VisibleRow): Link | undefined {
    const { known, survey } = this.parts;
    const link = entity ?? row.entities.at(0);
    if (!link || known.has(link.owner ?? '')) return undefined;
    const isOwnDoing = () =>
      link.owner === (row.owner ?? row.tenant) &&
      !fileOf(survey.running.get(link.ref));
    return entity || isOwnDoing() ? link : undefined;
  }

  ownerless({ row, entity }: VisibleRow, { ref, owner }: Link): Explained {
    const { workloads, survey, known } = this.parts;
    const isShown = ({ object }: Claim) =>
      entity !== undefined || objectKey(object) === objectKey(row.object);
    const component = {
      owner,
      claims: this.#claimsOf(ref).filter(it => !it.guest && isShown(it)),
      file: fileOf(survey.running.get(ref)),
      team: row.tenant && known.has(row.tenant) ? row.tenant : undefined,
    };
    return {
      object: row.object,
      entityRef: entity?.ref,
      ...explainUnknownOwner(component, workloads.settings),
    };
  }

  absent({ object, borrower, target }: Row): Explained {
    const { components, settings } = this.parts.workloads;
    const whole = (borrower ?? target)?.object;
    if (whole) {
      const message = `It only serves ${describeObject(whole)}.`;
      return { reason: 'part-of-another', object, message, fixes: [] };
    }
    const workload = components.readingOf(object);
    if (!workload) {
      const message = 'It has just been deleted.';
      return { reason: 'waiting', object, message, fixes: [] };
    }
    const owner = (ref: string) => this.#ownerOf(ref);
    return { object, ...explainAbsence(workload, components, settings, owner) };
  }

  notRunning(entity: Entity): Explained {
    const { rows, survey, view, workloads, isCertain } = this.parts;
    const entityRef = stringifyEntityRef(entity);
    const asking = workloads.components
      .claimsOn(entityRef)
      .flatMap(it => rows.get(objectKey(it.object)) ?? []);
    const named = survey.namesakes.get(entity.metadata.name.toLowerCase());
    const namesakes = [...new Set([...asking, ...(named ?? [])])]
      .filter(view)
      .map(row => ({ object: row.object, team: this.#teamOf(row) }));
    const service = {
      entityRef,
      owner: ownerOf(entity),
      file: fileOf(entity),
      hasLookup: lookupOf(entity) !== undefined,
      namesakes,
      isCertain,
    };
    return {
      entityRef,
      ...explainNotRunning(service, workloads.settings),
    };
  }

  #whyPlaced(object: ObjectRef, { ref, owner, linkedBy }: Link): string {
    const claims = this.#claimsOf(ref);
    const claim = claims.find(it => objectKey(it.object) === objectKey(object));
    const file = fileOf(this.parts.survey.running.get(ref));
    const members = claims.filter(it => !it.guest);
    return [
      linkedBy === 'selector'
        ? "The component's Kubernetes id or selector finds it."
        : this.#whyNamed(claim),
      !owner || file || members.length === 0
        ? `Its owner is ${owner}, as ${file ?? 'its definition'} says.`
        : `Its owner is ${owner}. ${explainOwner(members, owner)}`,
    ].join(' ');
  }

  #whyNamed(claim: Claim | undefined): string {
    if (!claim) return 'The catalog keeps it, though it cannot be read now.';
    // The graph's rule explains only the name that the workload would ask for today.
    const today = this.parts.workloads.components.entityRefOf(claim.object);
    if (today === (claim.requested ?? claim.entityRef))
      return explainName(claim);
    return explainName({ ...claim, namedBy: claim.guest ? 'found' : 'kept' });
  }

  /** As the catalog records them. The entity's selector is left out, since it would search every workload. */
  #claimsOf(ref: string): Claim[] {
    const entity = this.parts.survey.running.get(ref);
    if (!entity) return [];
    const placements = entity.metadata.annotations?.[ANNOTATION_PLACEMENTS];
    const annotations = { [ANNOTATION_PLACEMENTS]: placements ?? '' };
    return this.parts.workloads
      .placementsOf({
        ...entity,
        metadata: { ...entity.metadata, annotations },
      })
      .flatMap(it => it.claim ?? []);
  }

  #ownerOf(ref: string): string | undefined {
    const { survey, services } = this.parts;
    const entity =
      survey.running.get(ref) ??
      services.services[services.serviceRefs.indexOf(ref)];
    return entity && ownerOf(entity);
  }

  /** A Group that is only named like the Namespace counts if the catalog has it. */
  #teamOf({ owner, tenant }: Row): string | undefined {
    return tenant && (owner || this.parts.known.has(tenant)) ? tenant : owner;
  }
}
