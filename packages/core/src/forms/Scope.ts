import { getOrCreate } from '../collections/getOrCreate';
import { valueAt, type Fields } from '../kubernetes';
import type { ReviewContext } from './model';
import {
  Budget,
  compileTemplate,
  isTemplate,
  TemplateError,
  type Notes,
  type RenderOptions,
  type Template,
} from './templates';
import { lookUp } from './values';

export const ROOT_KEYS = ['apiVersion', 'kind', 'metadata', 'spec', 'status'];

/** A Katalog's templates, each compiled once. */
export class Templates {
  readonly #compiled = new Map<string, Template>();

  constructor(readonly notes: Notes) {}

  get(source: string): Template {
    return getOrCreate(this.#compiled, source, () =>
      compileTemplate(source, this.notes),
    );
  }
}

/** The `.` of templates, and the root of conditions' paths. */
export class Scope {
  constructor(
    readonly evaluation: Evaluation,
    readonly data: Fields,
  ) {}

  with(bindings: Fields): Scope {
    return new Scope(this.evaluation, { ...this.data, ...bindings });
  }

  render(text: string, missingKey?: RenderOptions['missingKey']): string {
    if (!isTemplate(text)) return text;
    const { templates, budget } = this.evaluation;
    return templates.get(text).render(this.data, { budget, missingKey });
  }

  /** The value of a template, a dotted path or a form's key. */
  read(field: string): unknown {
    if (!isTemplate(field)) {
      const named = this.evaluation.fields.find(({ key }) => key === field);
      if (!named) return lookUp(this.data, field);
      // A form may have a key such as `kind`, which the resource has too.
      const flat = ROOT_KEYS.includes(field)
        ? undefined
        : valueAt(this.data, field);
      return flat ?? valueAt(this.data, ...named.path);
    }
    try {
      return this.render(field);
    } catch (error) {
      if (error instanceof TemplateError && error.kind === 'missing')
        return undefined;
      throw error;
    }
  }

  /** The one input that a template reads, to put a failure beside it. */
  keyReadBy(source: string): string | undefined {
    const words = new Set(source.match(/"[^"]*"|[\w.]+/g));
    const read = this.evaluation.fields.filter(({ key, path }) =>
      [`.${key}`, `"${key}"`, `.${path.join('.')}`].some(it => words.has(it)),
    );
    return read.length === 1 ? read[0].key : undefined;
  }
}

/** What all the templates and conditions of one review share. */
export class Evaluation {
  readonly budget = new Budget();

  constructor(
    readonly templates: Templates,
    readonly fields: readonly { key: string; path: string[] }[],
    readonly context: ReviewContext,
  ) {}

  /** `flat` lies beneath the resource's own keys. */
  scope(resource: Fields, flat: Fields = {}): Scope {
    const section = (...path: string[]) => valueAt(resource, ...path) ?? {};
    // Kubernetes drops empty maps, and a missing parent would fail a template.
    const data = {
      ...flat,
      ...resource,
      spec: section('spec'),
      metadata: {
        ...section('metadata'),
        labels: section('metadata', 'labels'),
        annotations: section('metadata', 'annotations'),
      },
    };
    return new Scope(this, data);
  }
}
