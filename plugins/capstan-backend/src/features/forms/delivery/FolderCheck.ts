import {
  annotationAt,
  identityOf,
  stringAt,
  withMetadata,
  type Fields,
} from '@capstan-gitops/core';
import {
  ANNOTATION_FORM,
  type KatalogProblem,
} from '@capstan-gitops/backstage-plugin-capstan-common';
import {
  isError,
  reviewResource,
  targetOf,
  type Target,
} from '@capstan-gitops/core/forms';
import { childPath, describeObject } from '../cluster';
import { ManifestFolder, TOO_LARGE } from '../../../git/ManifestFolder';
import type { Snapshot } from '../../../git/Snapshot';

export interface DeliveryProblem extends KatalogProblem {
  /** The target of a resource at fault, or the one that was its target. */
  target?: Target;
  /** The resource, if no Katalog matches it any more. */
  orphan?: Fields;
  /** Set if the problem describes what tenants wrote in this folder, and so may have to be redacted. */
  folder?: string;
  /** The resource at fault, if one is known. */
  resource?: Fields;
}

interface CheckedResource {
  object: Fields;
  file: string;
  /** Such as `Shop cart`. */
  subject: string;
  target?: Target;
  stoppages: DeliveryProblem[];
  children: Fields[];
  /** Why the resource could not be checked. */
  unchecked?: string;
}

/** Stands for the Application's destination, which is not known here. */
const DESTINATION = 'default';

function orphaned(object: Fields, form: string, targets: Target[]) {
  const target =
    targets.find(it => it.name === form) ??
    targets.find(it => it.kind === object.kind);
  const now = target
    ? `${target.key}.apiTypes in ${target.file} says ${target.kind} of ${target.apiVersion}`
    : `the form ${form} is gone. If an operator runs it now, remove its annotation ${ANNOTATION_FORM}`;
  const message = `${describeObject(object)} of ${stringAt(object, 'apiVersion')} matches no Katalog: ${now}`;
  return { message, target, orphan: object };
}

/** Finds what `capstan render` would refuse in a folder, under one version of the Katalogs. */
export class FolderCheck {
  readonly #folder: ManifestFolder<CheckedResource>;

  constructor(
    private readonly folder: string,
    readonly targets: Target[],
    private readonly annotationPrefix: string,
  ) {
    this.#folder = new ManifestFolder(
      folder,
      [ANNOTATION_FORM, ...targets.map(it => it.kind)],
      (object, { path }) => this.#judge(object, path),
    );
  }

  async run(snapshot: Snapshot) {
    const readings = await this.#folder.read(snapshot);
    const resources = readings.flatMap(it => it.found);
    const stoppages: DeliveryProblem[] = [
      // Only Backstage has the size limit, so it does not stop delivery.
      ...readings.flatMap(({ file, fault }) =>
        fault && fault !== TOO_LARGE ? { file: file.path, message: fault } : [],
      ),
      ...resources.flatMap(({ object, stoppages: own }) =>
        own.map(it => ({ ...it, resource: object })),
      ),
    ];
    const parents = new Map<string, CheckedResource>();
    for (const resource of resources) {
      const { file, subject, target, children } = resource;
      for (const child of children) {
        const other = parents.get(childPath(child));
        if (!other) parents.set(childPath(child), resource);
        else
          stoppages.push({
            file,
            target,
            resource: resource.object,
            message: `${subject} has the child ${describeObject(child)}, as does ${other.subject} in ${other.file}`,
          });
      }
    }
    const { folder } = this;
    const unread = readings.filter(it => it.fault === TOO_LARGE);
    return {
      stoppages: stoppages.map((it): DeliveryProblem => ({ ...it, folder })),
      unchecked: [
        ...unread.map(({ file }) => `${file.path}: ${TOO_LARGE}`),
        ...new Set(resources.flatMap(it => it.unchecked ?? [])),
      ],
      parentOf: (child: Fields) => parents.get(childPath(child)),
    };
  }

  #judge(object: Fields, file: string): CheckedResource[] {
    const subject = describeObject(object);
    const target = targetOf(this.targets, object);
    const plain = {
      object,
      file,
      subject,
      target,
      stoppages: [],
      children: [],
    };
    if (!target) {
      const form = annotationAt(object, ANNOTATION_FORM);
      if (!form) return [];
      const stoppages = [{ file, ...orphaned(object, form, this.targets) }];
      return [{ ...plain, stoppages }];
    }
    if (!target.isFromKatalog) return [];
    const unrepeatable =
      target.definition.clockKey ?? target.definition.instancesKey;
    if (unrepeatable) {
      const unchecked = `${target.file}: ${unrepeatable} reads the clock or other instances, so capstan render refuses every ${target.kind}, and only a controller can deliver one`;
      return [{ ...plain, unchecked }];
    }
    const isPlaced = !target.namespaced || identityOf(object).namespace !== '';

    const { violations, children } = reviewResource(
      target,
      isPlaced ? object : withMetadata(object, { namespace: DESTINATION }),
      { annotationPrefix: this.annotationPrefix },
    );
    const stoppages = violations.filter(isError).map(({ message }) => ({
      file,
      target,
      message: `${subject}: ${message}`,
    }));
    const placed = isPlaced ? children.map(it => it.object) : [];
    return [{ ...plain, stoppages, children: placed }];
  }
}
