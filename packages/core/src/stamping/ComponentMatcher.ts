import { SetMap } from '../collections';
import {
  matchesSelector,
  parseSelector,
  stringAt,
  stringMapAt,
  valueAt,
  type Fields,
  type StringMap,
} from '../kubernetes';
import type { Component } from './components';

const KUBERNETES_ID = 'backstage.io/kubernetes-id';

function labelsOf(workload: Fields): StringMap {
  const spec =
    valueAt(workload, 'spec', 'jobTemplate', 'spec') ?? workload.spec;
  return {
    ...stringMapAt(spec, 'template', 'metadata', 'labels'),
    ...stringMapAt(workload, 'metadata', 'labels'),
  };
}

/** The runs of whole words in a name: those that end it first, and then the longer first. */
function partsOf(name: string): string[] {
  const words = name.slice(0, 253).split('-');
  const runs = words.flatMap((_, start) =>
    words.slice(start).map((__, extra) => ({
      text: words.slice(start, start + extra + 1).join('-'),
      endsName: start + extra + 1 === words.length,
    })),
  );
  return runs
    .sort(
      (a, b) =>
        Number(b.endsName) - Number(a.endsName) ||
        b.text.length - a.text.length,
    )
    .map(run => run.text);
}

/** Finds which of a file's components a workload belongs to. */
export class ComponentMatcher {
  readonly #byName = new SetMap<Component>();
  readonly #byId = new SetMap<Component>();
  readonly #selectors;

  constructor(private readonly components: Component[]) {
    for (const component of components) {
      this.#byName.add(component.name, component);
      this.#byId.add(
        (component.kubernetesId ?? component.name).toLowerCase(),
        component,
      );
    }
    this.#selectors = components.flatMap(component => {
      const selector =
        component.labelSelector && parseSelector(component.labelSelector);
      return selector ? [{ component, selector }] : [];
    });
  }

  /** The matching component, or none, or several if they tie. */
  match(workload: Fields): Component[] {
    if (this.components.length <= 1) return this.components;
    let tied: Component[] = [];
    for (const found of this.#matchesByRule(workload)) {
      // A later rule only breaks the tie that an earlier one left.
      const earlier = new Set(tied);
      const narrowed = [...found].filter(
        item => earlier.size === 0 || earlier.has(item),
      );
      if (narrowed.length === 1) return narrowed;
      if (narrowed.length > 0) tied = narrowed;
    }
    return tied;
  }

  *#matchesByRule(workload: Fields): Generator<Iterable<Component>> {
    const labels = labelsOf(workload);
    const name = stringAt(workload, 'metadata', 'name') ?? '';
    const named = (text = '') => this.#byName.get(text.toLowerCase());
    yield this.#byId.get(labels[KUBERNETES_ID]?.toLowerCase() ?? '');
    yield this.#selectors
      .filter(({ selector }) => matchesSelector(selector, labels))
      .map(({ component }) => component);
    yield named(name);
    // In a Helm chart, `name` is the chart's and `component` is the workload's own.
    yield named(labels['app.kubernetes.io/component']);
    yield named(labels['app.kubernetes.io/name']);
    yield named(labels.app);
    for (const part of partsOf(name)) yield named(part);
  }
}
