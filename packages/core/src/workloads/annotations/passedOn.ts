import type { ObjectRef } from '@capstan-gitops/backstage-plugin-capstan-common';
import { withoutUndefined } from '../../kubernetes';
import { declaredOwner } from '../components/precedence';
import type { Claim, Declaration, MadeBy, WorkloadsComponent } from '../model';
import { parseOwner } from '../names';
import type { WorkloadSettings } from '../settings';
import { AnnotationReader } from './AnnotationReader';
import { isIgnored } from './farm';
import * as formats from './formats';
import { readDelivery } from './readDelivery';
import type { Inheritance } from './readNamespace';
import { readOwnTraits } from './readOwnTraits';
import { readWorkload } from './readWorkload';

/** The component that an object's own annotations name, unless they also say `ignore`. */
export function namedComponent(
  object: ObjectRef,
  { annotations }: Declaration,
  { annotationPrefix }: WorkloadSettings,
): string | undefined {
  const farm = new AnnotationReader(annotations, annotationPrefix, object);
  if (isIgnored(farm)) return undefined;
  return farm.value('component', formats.refTo('component'));
}

/** What an instance passes on to an object that it has made in the namespace `to`. */
export function passedOn(
  { object, declaration }: { object: ObjectRef; declaration: Declaration },
  inheritance: Inheritance,
  to: string,
  settings: WorkloadSettings,
): Omit<MadeBy, 'foundBy'> {
  const { claim, ignored, environment } = readWorkload(
    object,
    declaration,
    inheritance,
    settings,
  );
  const { delivery } = readDelivery(declaration, object);
  const { own, origins } = readOwnTraits(
    [declaration, delivery ?? []]
      .flat()
      .map(
        it =>
          new AnnotationReader(
            it.annotations,
            settings.annotationPrefix,
            object,
          ),
      ),
    declaration,
    delivery,
    inheritance,
    inheritance.isAdopted ? settings.adoption.labels : undefined,
  );
  // In its own namespace, what it has made inherits the Namespace's values itself.
  const isElsewhere = object.namespace !== '' && object.namespace !== to;
  const { owner, system, catalogUrl, sharedWith } = isElsewhere
    ? { ...inheritance.traits, ...own }
    : own;
  const isNamed = claim?.linkedBy === 'annotation';
  const hasOwnEnvironment = environment !== inheritance.environment;
  return withoutUndefined({
    object,
    entityRef: isNamed ? claim.entityRef : undefined,
    hasEntity: claim && true,
    ignored,
    // An instance's file defines only the component that it names.
    traits: withoutUndefined({
      owner,
      system,
      catalogUrl: isNamed ? catalogUrl : undefined,
      sharedWith,
    }),
    ownerLabel: owner && origins.owner?.label,
    environment: isElsewhere || hasOwnEnvironment ? environment : undefined,
    defaultOwner: isElsewhere
      ? parseOwner(object.namespace).value
      : declaration.madeBy?.defaultOwner,
  });
}

export function workloadsComponent(claim: Claim): WorkloadsComponent {
  const { object, entityRef, linkedBy, defaults } = claim;
  const owner = declaredOwner(claim);
  return { object, entityRef, linkedBy, owner, defaultOwner: defaults.owner };
}
